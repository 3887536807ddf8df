#include "frontend/ops/nn/sampling.h"

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

namespace sylvite {
namespace {

// Leaves room in an i32 for the taps around a coordinate.
constexpr double kFarthest = 1 << 30;
// The slope of Keys's cubic at 1.
constexpr double kCubicSlope = -0.75;

Formula ToIndex(Formula whole) {
  return AtLeast(AtMost(whole, kFarthest), -kFarthest).To(DType::kI32);
}

// The `count` nearest pixels, with their distances as weights.
Taps Neighbours(Formula coordinate, int count) {
  Builder& b = coordinate.builder();
  const Formula below(b, Floor(b, coordinate.value()));
  const Formula offset = Counting(b, count, 1, coordinate.value()->rank()) - (count / 2 - 1);
  return {ToIndex(below) + offset, Magnitude(coordinate - below - offset.To(coordinate.dtype()))};
}

// Applies `join` to every pair of a tap of `outer` and a tap of `inner`.
Formula EachPair(Formula outer, Formula inner,
                 const std::function<Formula(Formula, Formula)>& join) {
  Builder& b = outer.builder();
  auto with_new_axis = [&](Formula x, int axis) {
    Shape shape = x.value()->shape();
    shape.insert(shape.begin() + axis, 1);
    return Formula(b, b.Emit(Reshape{shape}, {x.value()}));
  };
  const Value* pairs = join(with_new_axis(outer, 2), with_new_axis(inner, 1)).value();
  Shape shape = pairs->shape();
  shape[1] = shape[1] * shape[2];
  shape.erase(shape.begin() + 2);
  return {b, b.Emit(Reshape{shape}, {pairs})};
}

}  // namespace

Taps NearestTaps(Formula coordinate) {
  return {ToIndex({coordinate.builder(), Round(coordinate.builder(), coordinate.value())}),
          std::nullopt};
}

Taps LinearTaps(Formula coordinate) {
  const Taps taps = Neighbours(coordinate, 2);
  return {taps.index, 1 - *taps.weight};
}

Taps CubicTaps(Formula coordinate) {
  const Taps taps = Neighbours(coordinate, 4);
  const Formula d = *taps.weight;
  const Formula near = (d * (kCubicSlope + 2) - (kCubicSlope + 3)) * d * d + 1;
  const Formula far = (((d - 5) * d + 8) * d - 4) * kCubicSlope;
  return {taps.index, Select(d < 1, near, far)};
}

Formula ZeroOutside(Formula index, const Dim& extent) {
  return Select(index < DimAs(index.builder(), extent, DType::kI32), AtLeast(index, -1), -1);
}

Formula Clamped(Formula index, const Dim& extent) {
  return Apply(Fn::kMin, {AtLeast(index, 0), DimAs(index.builder(), extent - 1, DType::kI32)});
}

const Value* Sample(Builder& b, const Value* image, const std::vector<Taps>& taps, Fn combine) {
  Taps all = taps[0];
  for (size_t axis = 1; axis < taps.size(); ++axis) {
    const Formula extent = DimAs(b, image->shape()[axis + 1], DType::kI32);
    all.index = EachPair(all.index, taps[axis].index, [&](Formula outer, Formula inner) {
      return Select((outer | inner) < 0, -1, outer * extent + inner);
    });
    if (!all.weight) continue;
    all.weight = EachPair(*all.weight, *taps[axis].weight,
                          [](Formula outer, Formula inner) { return outer * inner; });
  }
  const Shape& shape = all.index.value()->shape();
  const Dim &batch = image->shape()[0], &channels = image->shape().back();
  const Dim pixels = Product(Subshape(image->shape(), 1, image->rank() - 1));
  const Shape points = Subshape(shape, 2, static_cast<int>(shape.size()));
  b.RequireAtMost(Min(Product(points), 1), pixels, "the image is empty");

  auto per_point = [&](Formula x) {
    return Formula(b, b.Emit(Reshape{{shape[0], shape[1], Product(points), 1}},
                             {b.BroadcastTo(x.value(), shape)}));
  };
  const Formula index = per_point(all.index);
  image = b.Emit(Reshape{{batch, 1, pixels, channels}}, {image});
  const Value* read = b.Emit(
      Gather{2}, {b.BroadcastTo(image, {batch, shape[1], pixels, channels}),
                  b.BroadcastTo(index.value(), {batch, shape[1], Product(points), channels})});
  read = b.Apply(Fn::kSelect, {(index < 0).value(), b.Literal(Tensor(read->dtype(), {})), read});
  if (all.weight) read = b.Apply(Fn::kMul, {read, per_point(*all.weight).value()});
  if (shape[1] != 1) read = b.Emit(Reduce{combine, 1}, {read});
  return b.Emit(Reshape{Join({{batch}, points, {channels}})}, {read});
}

}  // namespace sylvite
