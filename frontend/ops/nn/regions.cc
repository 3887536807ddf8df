// Pooling over regions of interest. It takes one region at a time, since each has its own number of
// pixels to read.

#include "frontend/ops/build_loop.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/nn/sampling.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "ir/math.h"

namespace sylvite {
namespace {

// The taps on one axis of the image, for a region from `start` to `end` there, in the shape
// [1, taps, bins].
using TapsOfBins =
    std::function<Taps(Formula start, Formula end, const Dim& extent, const Dim& bins)>;

// `corners` is [regions, 4], each x1, y1, x2, y2 in pixels. `members` says which image each is in.
const Value* PoolRegions(Builder& b, const Value* x, const Value* corners, const Value* members,
                         const Shape& bins, Fn combine, const TapsOfBins& taps_of) {
  const Dim count = corners->shape()[0];
  const Shape result = Join({{count}, bins, {x->shape()[1]}});
  RequireFitsMemory(result);
  members = CheckedPositions(b, Convert(b, members, DType::kI64), x->shape()[0]).value();
  const Value* images = ToChannelsLast(b, x);
  auto trip = [&](Builder& inner, const Dim& index, const OnnxValues&) -> TripResults {
    const Value* box = ElementAt(inner, corners, 0, index);
    auto corner = [&](int which) { return Formula(inner, ElementAt(inner, box, 0, which)); };
    std::vector<Taps> taps;
    for (int axis = 0; axis < 2; ++axis) {
      Taps own = taps_of(corner(1 - axis), corner(3 - axis), x->shape()[axis + 2], bins[axis]);
      Shape shape = {1, own.index.value()->shape()[1], 1, 1};
      shape[axis + 2] = bins[axis];
      own.index = {inner, inner.Emit(Reshape{shape}, {own.index.value()})};
      if (own.weight)
        own.weight = Formula(inner, inner.Emit(Reshape{shape}, {own.weight->value()}));
      taps.push_back(own);
    }
    const Dim member =
        x->shape()[0] == 1
            ? 0
            : SettleExtent(inner, inner.ReadDims(ElementAt(inner, members, 0, index))[0]);
    return {.scanned = {Sample(inner, Narrow(inner, images, 0, member, 1), taps, combine)}};
  };
  if (count == 0) return ToChannelsFirst(b, b.BroadcastTo(b.Scalar(x->dtype(), 0), result));
  const Value* pooled = BuildLoop(b, count, nullptr, {}, trip).scanned[0];
  return ToChannelsFirst(b, b.Emit(Reshape{result}, {pooled}));
}

}  // namespace

Values ImportMaxRoiPool(NodeContext& node) {
  Builder& b = node.builder();
  RequireExactRank(node.input(0), 4, "the input");
  RequireExactRank(node.input(1), 2, "rois");
  const Value* rois = WithShape(b, node.input(1), {node.input(1)->shape()[0], 5}, "rois");
  const Formula scaled = Formula(b, Narrow(b, rois, 1, 1, 4)) * node.Get<float>("spatial_scale");
  const Formula corners = WithSignOf(FloorOf(Magnitude(scaled) + 0.5), scaled);

  auto taps_of = [](Formula start, Formula end, const Dim& extent, const Dim& bins) -> Taps {
    Builder& inner = start.builder();
    const DType dtype = start.dtype();
    const Formula size = AtLeast(end - start + 1, 1) / DimAs(inner, bins, dtype);
    const Formula bin = Counting(inner, bins, 2, 3).To(dtype);
    const Formula low = Clamped((FloorOf(bin * size) + start).To(DType::kI32), extent + 1);
    const Formula high = Clamped((CeilOf((bin + 1) * size) + start).To(DType::kI32), extent + 1);
    const Formula widest(inner, inner.Emit(Reduce{Fn::kMax, 2}, {(high - low).value()}));
    const Dim count = Settle(inner, inner.ReadDims(AtLeast(widest, 1).value())[0],
                             {1, Max(extent, 1).range().max});
    // A narrower bin reads its last pixel again.
    const Formula index = Apply(Fn::kMin, {low + Counting(inner, count, 1, 3), high - 1});
    return {Select(low < high, index, -1), std::nullopt};
  };
  return {PoolRegions(b, node.input(0), corners.value(), ElementAt(b, rois, 1, 0),
                      ToShape(ReadBoundedInts(node, "pooled_shape", 2, 1)), Fn::kMax, taps_of)};
}

Values ImportRoiAlign(NodeContext& node) {
  Builder& b = node.builder();
  RequireExactRank(node.input(0), 4, "the input");
  RequireExactRank(node.input(1), 2, "rois");
  const Dim regions = node.input(1)->shape()[0];
  const bool averages = ReadOneOf(node, "mode", {"avg", "max"}) == "avg";
  const bool shifts = ReadOneOf(node, "coordinate_transformation_mode",
                                {"output_half_pixel", "half_pixel"}) == "half_pixel";
  const int64_t ratio = node.Flag("sampling_ratio") ? ReadCount(node, "sampling_ratio") : 0;
  const Formula rois(b, WithShape(b, node.input(1), {regions, 4}, "rois"));
  const Formula corners = rois * node.Get<float>("spatial_scale") - (shifts ? 0.5 : 0.0);

  auto taps_of = [&](Formula start, Formula end, const Dim& extent, const Dim& bins) -> Taps {
    Builder& inner = start.builder();
    auto number = [&](const Dim& dim) { return DimAs(inner, dim, start.dtype()); };
    const Formula size = (shifts ? end - start : AtLeast(end - start, 1)) / number(bins);
    const Dim count =
        ratio > 0 ? ratio : Max(ReadExtent(AtLeast(CeilOf(size), 0), "a bin's size"), 1);
    const Formula at =
        start + Counting(inner, bins, 3, 4).To(start.dtype()) * size +
        (Counting(inner, count, 2, 4).To(start.dtype()) + 0.5) * size / number(count);
    Formula is_outside = (at < -1) | (number(extent) < at);
    if (ratio == 0) is_outside = is_outside | Apply(Fn::kLe, {size, 0});
    const Taps taps = LinearTaps(Apply(Fn::kMin, {AtLeast(at, 0), number(extent - 1)}));
    // The taps of all of a bin's samples are combined at once.
    auto merged = [&](Formula x) {
      return Formula(inner, inner.Emit(Reshape{{1, 2 * count, bins}}, {x.value()}));
    };
    return {merged(Select(is_outside, -1, Clamped(taps.index, extent))),
            merged(averages ? *taps.weight / number(count) : *taps.weight)};
  };
  return {PoolRegions(b, node.input(0), corners.value(),
                      WithShape(b, node.input(2), {regions}, "batch_indices"),
                      {ReadCount(node, "output_height"), ReadCount(node, "output_width")},
                      averages ? Fn::kAdd : Fn::kMax, taps_of)};
}

}  // namespace sylvite
