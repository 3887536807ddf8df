// A draw is a pure function of a seed and a stream. The stream names the node and the trip of each
// loop around it, so sharing, hoisting and folding need no exception for draws.

#include <bit>
#include <cmath>

#include "frontend/file/element_type.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/lines.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/signal/importers.h"
#include "ir/fold.h"
#include "ir/math.h"
#include "runtime/routines.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The attribute, which is a float in every operator but Dropout.
std::optional<int64_t> StatedSeed(NodeContext& node) {
  const std::optional<float> seed = node.Find<float>("seed");
  if (!seed) return std::nullopt;
  // One that NumPy does not take is told apart by its bits.
  const bool is_plain = *seed >= 0 && *seed < 0x1p32 && *seed == std::trunc(*seed);
  return is_plain ? static_cast<int64_t>(*seed) : INT64_MIN + std::bit_cast<uint32_t>(*seed);
}

// Calls a routine that fills `count` f64 tensors of this shape.
Values Draw(NodeContext& node, std::optional<int64_t> stated_seed, const std::string& name,
            const Shape& shape, int count) {
  Builder& b = node.builder();
  WalkState& state = node.surroundings().state();
  RequireFitsMemory(shape);
  std::vector<Dim> stream = state.trips;
  if (!stated_seed) stream.emplace_back(++state.random_nodes);
  Formula seed(b, b.Emit(Seed{}, {}));
  // A node with a seed of its own takes only the count of calls, which is the high half.
  if (stated_seed) seed = (seed >> 32 << 32) + *stated_seed;
  Routine routine{name, Join({{Product(shape), std::ssize(stream)}, stream}),
                  std::vector<Type>(count, {DType::kF64, shape})};
  routine.results.push_back({DType::kU32, {kTwisterWords}});
  return b.EmitAll(routine, {seed.value()});
}

Formula Uniform(NodeContext& node, std::optional<int64_t> stated_seed, const Shape& shape) {
  return {node.builder(), Draw(node, stated_seed, "SylviteUniform", shape, 1)[0]};
}

// The attribute `dtype`, else the input's.
DType ResultType(NodeContext& node) {
  const std::optional<int64_t> code = node.Find<int64_t>("dtype");
  const DType dtype = code ? FromOnnxType(*code) : node.input(0)->dtype();
  if (dtype > DType::kF64) throw UserError("dtype cannot be {}", ToString(dtype));
  return dtype;
}

Values AsFloats(NodeContext& node, Formula numbers) {
  const DType dtype = ResultType(node);
  if (!IsFloat(dtype)) throw UserError("dtype is {}, but must be a float", ToString(dtype));
  return {Convert(node.builder(), numbers.value(), dtype)};
}

Shape ResultShape(NodeContext& node) {
  if (node.input(0) != nullptr) return node.input(0)->shape();
  const auto extents = node.Get<Ints>("shape");
  for (int64_t extent : extents) {
    if (extent < 0 || extent > kMaxDim)
      throw UserError("shape holds {}, which is no extent", extent);
  }
  return ToShape(extents);
}

}  // namespace

Values ImportBernoulli(NodeContext& node) {
  Builder& b = node.builder();
  const Formula chance(b, Convert(b, node.input(0), DType::kF64));
  return {Convert(b, (Uniform(node, StatedSeed(node), node.input(0)->shape()) < chance).value(),
                  ResultType(node))};
}

Values ImportDropout(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  // Before opset 12 the runtime chooses the mode, and ours is inference.
  for (const char* name : {"is_test", "ratio"}) node.Ignore(name);
  const std::optional<int64_t> seed = node.Find<int64_t>("seed");
  Formula ratio(b, b.Scalar(DType::kF64, 0));
  if (const Value* training = node.input(2)) {
    const Value* given =
        node.input(1) != nullptr ? AsScalar(b, node.input(1), "ratio") : b.Scalar(DType::kF64, 0.5);
    ratio = Select({b, AsScalar(b, training, "training_mode")},
                   Formula(b, Convert(b, given, DType::kF64)), ratio);
  }
  if (const auto known = KnownSplat(ratio.value()); known && known->DoubleAt(0) == 0) {
    const DType mask_type = node.opset() < 10 ? x->dtype() : DType::kBool;
    return {x, b.BroadcastTo(b.Scalar(mask_type, 1), x->shape())};
  }
  RequireTrue(b, (Apply(Fn::kLe, {0, ratio}) & (ratio < 1)).value(),
              "ratio must be at least 0 and less than 1");
  const Formula is_kept = Apply(Fn::kLe, {ratio, Uniform(node, seed, x->shape())});
  const DType working = IsStorageOnly(x->dtype()) ? DType::kF32 : x->dtype();
  const Formula factor = Select(is_kept, (1 / (1 - ratio)).To(working), 0);
  const Formula y = Formula(b, Convert(b, x, working)) * factor;
  return {Convert(b, y.value(), x->dtype()), is_kept.value()};
}

Values ImportMultinomial(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = Convert(b, node.input(0), DType::kF64);
  if (x->rank() != 2) {
    throw UserError("the input must be a matrix, but has the shape {}", ToString(x->shape()));
  }
  const auto samples = node.Get<int64_t>("sample_size");
  if (samples < 0 || samples > kMaxDim) {
    throw UserError("sample_size is {}, but must be a count", samples);
  }
  const DType dtype = ResultType(node);
  if (dtype != DType::kI32 && dtype != DType::kI64) {
    throw UserError("dtype is {}, but must be i32 or i64", ToString(dtype));
  }
  const Dim rows = x->shape()[0], classes = x->shape()[1];
  b.RequireAtMost(1, classes, "there are no classes to choose from");
  const Value* weights = Exp(b, b.Apply(Fn::kSub, {x, b.Emit(Reduce{Fn::kMax, 1}, {x})}));
  const Value* totals =
      Accumulate(b, weights, {rows, classes, 1}, Fn::kAdd, /*exclusive=*/false, /*reverse=*/false);
  const Routine choose{"SylviteChoose", {rows, classes, samples}, {{DType::kI64, {rows, samples}}}};
  return {
      Convert(b, b.Emit(choose, {totals, Uniform(node, StatedSeed(node), {rows, samples}).value()}),
              dtype)};
}

Values ImportRandomNormal(NodeContext& node) {
  Builder& b = node.builder();
  // Marsaglia's polar method.
  const Values points = Draw(node, StatedSeed(node), "SylviteDisc", ResultShape(node), 2);
  const Formula coordinate(b, points[0]), square(b, points[1]), log(b, Log(b, points[1]));
  const Formula normal = Apply(Fn::kSqrt, {-2 * log / square}) * coordinate;
  return AsFloats(node,
                  normal * double{node.Get<float>("scale")} + double{node.Get<float>("mean")});
}

Values ImportRandomUniform(NodeContext& node) {
  const double low = node.Get<float>("low"), high = node.Get<float>("high");
  return AsFloats(node, Uniform(node, StatedSeed(node), ResultShape(node)) * (high - low) + low);
}

}  // namespace sylvite
