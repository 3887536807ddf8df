#include "tests/library/models.h"

#include <format>

#include "driver/compile.h"
#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/builder.h"
#include "support/files.h"

namespace sylvite {
namespace {

// y = (x * x) W, where W[k][j] = k - j.
Graph Dense() {
  const Dim rows = Dim::Symbol("rows", {1, 8});
  Graph graph = {.inputs = {{"x", Shape{rows, 5}}}, .outputs = {{"y", Shape{rows, 37}}}};
  std::vector<int64_t> weights;
  for (int i = 0; i < 5 * 37; ++i) weights.push_back(i / 37 - i % 37);

  Builder builder(graph.body);
  const Value* x = graph.body.AddParameter({DType::kF32, {rows, 5}});
  graph.body.results = {
      builder.Emit(MatMul{}, {builder.Apply(Fn::kMul, {x, x}),
                              builder.Literal(Tensor::FromInts(DType::kF32, {5, 37}, weights))})};
  return graph;
}

// values = {10, 20, 30}[indices], with no declared shape.
Graph Lookup() {
  const Dim count = Dim::Symbol("count");
  Graph graph = {.inputs = {{"indices", Shape{count}}}, .outputs = {{"values"}}};
  Builder builder(graph.body);
  builder.set_origin("Gather");
  const Value* indices = graph.body.AddParameter({DType::kI64, {count}});
  const Value* largest = builder.Emit(Reduce{Fn::kMax, 0}, {indices});
  builder.EmitAll(Assert{Failure::kBadIndex, "an index is out of range"},
                  {builder.Apply(Fn::kLt, {largest, builder.IntScalar(DType::kI64, 3)})});
  const Value* table = builder.Literal(Tensor::FromInts(DType::kI32, {3}, {10, 20, 30}));
  graph.body.results = {builder.Emit(Gather{0}, {table, indices})};
  return graph;
}

// A node in ONNX's text syntax.
std::string Weights(const std::string& name, const Ints& extents) {
  std::string values = "0";
  for (int64_t i = Tensor(DType::kF32, extents).count() - 1; i > 0; --i) {
    values += std::format(",{}", static_cast<double>(i * 37 % 101 - 50) / 300);
  }
  return std::format("{} = Constant<value=float{} {{{}}}>() ", name, ToString(ToShape(extents)),
                     values);
}

Graph Import(const std::string& text, const ImportOptions& options = {}) {
  const TemporaryFolder source;
  return ImportModel(source.Write("model.onnx", SerializeModel(text, 18)), options).graph;
}

}  // namespace

void WriteModels(const Target& target, const std::filesystem::path& folder) {
  for (const CompiledModel& model :
       {Compile(Dense(), {"dense", &target}), Compile(Lookup(), {"lookup", &target})}) {
    WriteLibrary(model, folder);
    WriteLibrary(model, folder, LibraryKind::kShared);
  }
}

Graph SearchModel() {
  return Import(R"(
    g (float[1,1,4] x, int64[1,1,4] at) => (int64[1,1,1] top, float[1,1,4] sums, int64[a] counts,
        int64[3,b] found, int64[c,3] kept, int64[1,1,4] moved, int64[1,1,1] top_at,
        double[1,1,4] products, int64[1,1,4] least, int64[d] distinct) {
      [summing] sums = ScatterElements<axis=2, reduction="add">(x, at, x)
      one = Constant<value_ints=[1]>()
      best, top = TopK(x, one)
      values, , , counts = Unique(x)
      found = NonZero(at)
      score = ReduceMax(x)
      kept = NonMaxSuppression(x, score, one)
      moved = ScatterElements<axis=2>(at, at, at)
      best_at, top_at = TopK(at, one)
      wide = Cast<to=11>(x)
      products = ScatterElements<axis=2, reduction="mul">(wide, at, wide)
      least = ScatterElements<axis=2, reduction="min">(at, at, at)
      distinct = Unique(at)
    })");
}

Graph SortingModel() { return Import("g (float[500] x) => (float[n] y) { y = Unique(x) }"); }

Graph ShallowModel() {
  return Import("g (float[2,2] x) => (float[2,2] y) { t = MatMul(x, x) y = MatMul(t, x) }");
}

Graph RecurrentModel() {
  const std::string text = "g (float[steps,1,32] x) => (float[steps,1,1,32] y) {" +
                           Weights("w", {1, 96, 32}) + Weights("r", {1, 96, 32}) +
                           "h = GRU<hidden_size=32>(x, w, r) y = Softmax(h) }";
  return Import(text, {.dims = {{"steps", {1, 12}}}});
}

Graph ImageModel() {
  return Import("g (float[1,3,96,32] x) => (float[1,8,47,15] y) {" +
                Weights("stem", {32, 3, 3, 3}) + Weights("dense", {32, 32, 3, 3}) +
                Weights("depthwise", {32, 1, 3, 3}) + Weights("pointwise", {8, 32, 1, 1}) + R"(
      a = Conv<pads=[1,1,1,1]>(x, stem)
      b = Relu(a)
      c = Conv<pads=[1,1,1,1]>(b, dense)
      d = Add(b, c)
      e = Conv<group=32, strides=[2,2]>(d, depthwise)
      y = Conv(e, pointwise)
    })");
}

Graph FrameModel() {
  return Import("g (float[1,3,32,32] x) => (float[1,3,32,32] y) { y = Relu(x) }",
                {.cameras = {{"x", {.format = Camera::Format::kNv12}}}});
}

}  // namespace sylvite
