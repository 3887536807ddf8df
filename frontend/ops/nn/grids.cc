// Operators that make a grid of coordinates, or read an image on one.

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/nn/sampling.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The mirrors stand on the end pixels' centres, or else on their outer edges.
Formula Reflected(Formula index, const Dim& extent, bool at_centres) {
  const Formula period =
      DimAs(index.builder(), Max(2 * extent - (at_centres ? 2 : 0), 1), DType::kI32);
  const Formula remainder = index - index / period * period;
  const Formula phase = Select(remainder < 0, remainder + period, remainder);
  return Apply(Fn::kMin, {phase, period - phase - (at_centres ? 0 : 1)});
}

std::string ReadInterpolation(NodeContext& node) {
  // The names had "bi" before opset 20, and converters mix the two sets.
  const std::string mode =
      ReadOneOf(node, "mode", {"linear", "nearest", "cubic", "bilinear", "bicubic"});
  return mode.starts_with("bi") ? mode.substr(2) : mode;
}

// For each element of `shape` in row-major order, its position on `axis` times `step`.
Formula Ramp(Builder& b, const Shape& shape, int axis, int64_t step, DType dtype) {
  const Formula position =
      Counting(b, shape[axis], axis, static_cast<int>(shape.size())).To(dtype) * step;
  return {b, b.Emit(Reshape{{Product(shape)}}, {b.BroadcastTo(position.value(), shape)})};
}

}  // namespace

Values ImportAffineGrid(NodeContext& node) {
  Builder& b = node.builder();
  const Shape size = ReadShape(b, node.input(1), "size");
  const int axes = static_cast<int>(size.size()) - 2;
  if (axes != 2 && axes != 3)
    throw UserError("size has {} elements, but needs 4 or 5", size.size());
  RequireExactRank(node.input(0), 3, "theta");
  const Dim batch = node.input(0)->shape()[0];
  b.RequireEqual(batch, size[0], "theta and size differ in their batch");
  const Value* theta = WithShape(b, node.input(0), {batch, axes, axes + 1}, "theta");
  auto column = [&](int index) {
    return Formula(b, b.Emit(Reshape{Join({{batch}, Shape(axes, 1), {axes}})},
                             {Narrow(b, theta, 2, index, 1)}));
  };
  const bool aligns = node.Flag("align_corners");
  Formula grid = column(axes);
  for (int i = 0; i < axes; ++i) {
    const Dim& extent = size[i + 2];
    const Formula twice = Counting(b, extent, i + 1, axes + 2).To(theta->dtype()) * 2;
    const Formula span = DimAs(b, aligns ? Max(extent - 1, 1) : extent, theta->dtype());
    grid = grid + column(axes - 1 - i) * ((twice - DimAs(b, extent - 1, theta->dtype())) / span);
  }
  return {grid.value()};
}

Values ImportGridSample(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape image = SpatialShape(x);
  const int axes = static_cast<int>(image.size());
  RequireExactRank(node.input(1), x->rank(), "the grid");
  const Shape points = Subshape(node.input(1)->shape(), 1, axes + 1);
  const Dim batch = x->shape()[0];
  const Value* grid = WithShape(b, node.input(1), Join({{batch}, points, {axes}}), "the grid");
  const std::string mode = ReadInterpolation(node);
  const std::string padding = ReadOneOf(node, "padding_mode", {"zeros", "border", "reflection"});
  const bool aligns = node.Flag("align_corners");
  const bool is_wide = ByteSize(x->dtype()) >= (IsFloat(x->dtype()) ? 8 : 4);
  const DType working = is_wide ? DType::kF64 : DType::kF32;

  std::vector<Taps> taps;
  for (int i = 0; i < axes; ++i) {
    const Value* component = Narrow(b, grid, axes + 1, axes - 1 - i, 1);
    Formula unit(b, b.Emit(Reshape{{batch, 1, Product(points)}}, {component}));
    if (working == DType::kF64 && mode != "nearest") unit = unit.To(working);
    const Formula extent = DimAs(b, image[i], unit.dtype());
    const Formula at = aligns ? (unit + 1) * 0.5 * (extent - 1) : ((unit + 1) * extent - 1) * 0.5;
    Taps own = mode == "nearest"  ? NearestTaps(at)
               : mode == "linear" ? LinearTaps(at)
                                  : CubicTaps(at);
    own.index = padding == "zeros"    ? ZeroOutside(own.index, image[i])
                : padding == "border" ? Clamped(own.index, image[i])
                                      : Reflected(own.index, image[i], aligns);
    if (own.weight) own.weight = own.weight->To(working);
    taps.push_back(own);
  }
  const Value* pixels = ToChannelsLast(b, mode == "nearest" ? x : Convert(b, x, working));
  const Value* y = Convert(b, Sample(b, pixels, taps, Fn::kAdd), x->dtype());
  return {ToChannelsFirst(b, b.Emit(Reshape{Join({{batch}, points, {x->shape()[1]}})}, {y}))};
}

// Each tap is sampled where its offset puts it. What remains is a convolution along the taps.
Values ImportDeformConv(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape image = SpatialShape(x);
  const int axes = static_cast<int>(image.size());
  const Value* weights = node.input(1);
  RequireExactRank(weights, x->rank(), "W");
  const Shape kernel = ReadKernelShape(node, axes).value_or(SpatialShape(weights));
  weights = WithShape(b, weights, Join({Subshape(weights->shape(), 0, 2), kernel}), "W");
  const int64_t groups = ReadCount(node, "group");
  const int64_t fields = ReadCount(node, "offset_group");
  const Dim batch = x->shape()[0], outputs = weights->shape()[0];
  const Dim channels = weights->shape()[1] * groups;
  x = WithShape(b, x, Join({{batch, channels}, image}), "the input");
  DivideEvenly(b, outputs, groups, "the number of output channels");
  const Dim share = DivideEvenly(b, channels, fields, "the number of input channels");
  const Sliding sliding = PlaceWindow(node, kernel).sliding;
  const Dim window = Product(kernel), places = Product(sliding.extents);

  // Each offset group is sampled as a member of the batch, at [tap, place].
  const Value* offsets = WithShape(
      b, node.input(2), Join({{batch, window * fields * axes}, sliding.extents}), "the offset");
  offsets = b.Emit(Reshape{{batch * fields, 1, window, axes, places}}, {offsets});
  const Shape points = {batch * fields, 1, window, places};
  std::vector<Taps> taps;
  for (int i = 0; i < axes; ++i) {
    const Formula tap(
        b, AlongAxis(b, Ramp(b, kernel, i, sliding.dilations[i], x->dtype()).value(), 0, 2));
    const Formula origin = Ramp(b, sliding.extents, i, sliding.strides[i], x->dtype()) -
                           DimAs(b, sliding.before[i], x->dtype());
    const Formula offset(b, b.Emit(Reshape{points}, {Narrow(b, offsets, 3, i, 1)}));
    taps.push_back(LinearTaps(origin + tap + offset));
    taps[i].index = ZeroOutside(taps[i].index, image[i]);
  }
  if (const Value* mask = node.input(4)) {
    mask = WithShape(b, mask, Join({{batch, window * fields}, sliding.extents}), "the mask");
    taps[0].weight = *taps[0].weight * Formula(b, b.Emit(Reshape{points}, {mask}));
  }
  x = ToChannelsLast(b, b.Emit(Reshape{Join({{batch * fields, share}, image})}, {x}));
  x = b.Emit(Reshape{{batch, fields, window, places, share}}, {Sample(b, x, taps, Fn::kAdd)});
  x = b.Emit(Reshape{{batch, window, places, channels}}, {b.Emit(Transpose{{0, 2, 3, 1, 4}}, {x})});

  weights = b.Emit(Reshape{{outputs, weights->shape()[1], window, 1}}, {weights});
  const Conv conv{{{1, 1}, {1, 1}, {0, 0}, {1, places}}, groups};
  const Value* y = b.Emit(conv, {x, b.Emit(Transpose{{2, 3, 1, 0}}, {weights})});
  if (const Value* bias = node.input(3))
    y = b.Apply(Fn::kAdd, {y, WithShape(b, bias, {outputs}, "the bias")});
  return {ToChannelsFirst(b, b.Emit(Reshape{Join({{batch}, sliding.extents, {outputs}})}, {y}))};
}

}  // namespace sylvite
