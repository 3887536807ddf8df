#include <algorithm>
#include <numeric>

#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Each tap adds to the code that finds MaxPool's indices.
constexpr int64_t kMostIndexedTaps = 4096;

// Each element's flat position, with the spatial axes in row-major or column-major order.
const Value* FlatPositions(Builder& b, const Value* x, bool column_major) {
  Shape shape = x->shape();
  Ints order(x->rank());
  std::iota(order.begin(), order.end(), 0);
  if (column_major) {
    std::reverse(shape.begin() + 2, shape.end());
    std::reverse(order.begin() + 2, order.end());
  }
  return b.Emit(Transpose{order}, {b.Emit(Reshape{shape}, {b.Emit(Iota{x->type.count()}, {})})});
}

// The position of the first tap in each window that holds its maximum.
const Value* FindMaxima(Builder& b, const Value* x, const Value* maxima, const Shape& window,
                        const WindowPlacement& placement, bool column_major) {
  const Sliding& sliding = placement.sliding;
  const Ints taps = *StaticExtents(window);
  const int64_t count = *Product(window).constant();
  if (count > kMostIndexedTaps) {
    throw UserError("Indices are limited to windows of {} elements", kMostIndexedTaps);
  }
  Pad pad{Join({{0, 0}, sliding.before}), {0, 0}};
  for (size_t i = 0; i < taps.size(); ++i) {
    pad.after.push_back(Max(placement.reach[i] - sliding.before[i] - x->shape()[i + 2], 0));
  }
  const Value* nowhere = b.IntScalar(DType::kI64, -1);
  const Value* values = b.Emit(pad, {x, b.Scalar(x->dtype(), 0)});
  const Value* positions = b.Emit(pad, {FlatPositions(b, x, column_major), nowhere});

  const Value* found = nowhere;
  Slice slice{Shape(x->rank(), 0), Join({{1, 1}, ToShape(sliding.strides)}), maxima->shape()};
  for (int64_t tap = count - 1; tap >= 0; --tap) {
    for (int64_t i = std::ssize(taps) - 1, rest = tap; i >= 0; rest /= taps[i--]) {
      slice.starts[i + 2] = rest % taps[i] * sliding.dilations[i];
    }
    const Value* value = b.Emit(slice, {values});
    const Value* position = b.Emit(slice, {positions});
    const Value* hit = b.Apply(Fn::kEq, {value, maxima});
    if (IsFloat(x->dtype())) hit = b.Apply(Fn::kOr, {hit, IsNaN(b, value)});
    hit = b.Apply(Fn::kAnd, {hit, b.Apply(Fn::kLt, {nowhere, position})});
    found = b.Apply(Fn::kSelect, {hit, position, found});
  }
  return found;
}

}  // namespace

Values ImportAveragePool(NodeContext& node) { return AveragePool(node, /*counts_overhang=*/false); }

Values AveragePool(NodeContext& node, bool counts_overhang) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  Shape counted = SpatialShape(x);
  const Shape taps = *ReadKernelShape(node, counted.size());
  const WindowPlacement placement = PlaceWindow(node, taps);
  Window window{Fn::kAdd, taps, placement.sliding};
  const Value* sums = Pool(b, x, window);

  // The divisor is the same pooling of ones over the area that counts.
  const bool counts_padding = node.Flag("count_include_pad");
  bool all_are_whole = true;
  for (size_t i = 0; i < counted.size(); ++i) {
    Dim& before = window.sliding.before[i];
    if (counts_padding) {
      counted[i] = before + counted[i] + placement.after[i];
      before = 0;
    }
    all_are_whole &= before == 0 && ProvablyAtMost(placement.reach[i], counted[i]);
  }
  if (all_are_whole || (counts_padding && counts_overhang))
    return {DivideByCount(b, sums, Product(taps))};
  const Value* ones = b.BroadcastTo(b.Scalar(x->dtype(), 1), Join({{1, 1}, counted}));
  return {b.Apply(Fn::kDiv, {sums, Pool(b, ones, window)})};
}

Values ImportGlobalAveragePool(NodeContext& node) {
  const Value* x = node.input(0);
  const Value* sums = PoolGlobally(node.builder(), x, Fn::kAdd);
  return {DivideByCount(node.builder(), sums, Product(Subshape(x->shape(), 2, x->rank())))};
}

Values ImportGlobalMaxPool(NodeContext& node) {
  return {PoolGlobally(node.builder(), node.input(0), Fn::kMax)};
}

Values ImportMaxPool(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape taps = *ReadKernelShape(node, SpatialShape(x).size());
  const WindowPlacement placement = PlaceWindow(node, taps);
  const Value* maxima = Pool(b, x, Window{Fn::kMax, taps, placement.sliding});
  const bool column_major = node.Flag("storage_order");
  if (!node.WantsOutput(1)) return {maxima};
  return {maxima, FindMaxima(b, x, maxima, taps, placement, column_major)};
}

}  // namespace sylvite
