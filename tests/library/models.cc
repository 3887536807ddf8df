#include "tests/library/models.h"

#include "driver/compile.h"
#include "ir/builder.h"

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

}  // namespace

void WriteModels(const Target& target, const std::filesystem::path& folder) {
  for (const CompiledModel& model :
       {Compile(Dense(), {"dense", &target}), Compile(Lookup(), {"lookup", &target})}) {
    WriteLibrary(model, folder);
    WriteLibrary(model, folder, LibraryKind::kShared);
  }
}

}  // namespace sylvite
