// Operators that cut an image into blocks, or put one together.

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "frontend/ops/tensor/importers.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Splits an image's axes as `parts`, orders those and merges them as `result`. Both shapes are
// channels-last, as the convolutions on either side will be.
const Value* Shuffle(Builder& b, const Value* x, const Shape& parts, const Ints& order,
                     const Shape& result) {
  x = b.Emit(Transpose{order}, {b.Emit(Reshape{parts}, {ToChannelsLast(b, x)})});
  return ToChannelsFirst(b, b.Emit(Reshape{result}, {x}));
}

// Blocks along one axis of an image.
struct Blocks {
  Dim extent, taps, count;
  int64_t stride, dilation, before;
};

// `axis` of x runs over [tap, block]. It becomes the image's, where each position gathers the
// elements that land on it.
const Value* OverlapAdd(Builder& b, const Value* x, int axis, const Blocks& blocks) {
  auto number = [&](const Dim& dim) { return DimAs(b, dim, DType::kI64); };
  // Without dilation only every stride-th tap can land on a given position.
  const int64_t step = blocks.dilation == 1 ? blocks.stride : 1;
  const Dim candidates = CeilDiv(blocks.taps, step);
  const Formula position = Counting(b, blocks.extent, 1, 2).To(DType::kI64) + blocks.before;
  const Formula tap =
      (position - position / step * step) + Counting(b, candidates, 0, 2).To(DType::kI64) * step;
  const Formula start = position - tap * blocks.dilation;
  const Formula block = start / blocks.stride;
  const Formula lands = (tap < number(blocks.taps)) & (-1 < start) &
                        Equal(block * blocks.stride, start) & (block < number(blocks.count));
  const Value* index =
      Select(lands, tap * number(blocks.count) + block, -1).To(DType::kI32).value();

  const Shape aligned = Join({index->shape(), Shape(x->rank() - axis - 1, 1)});
  const Formula is_absent = Formula(b, b.Emit(Reshape{aligned}, {index})) < 0;
  const Formula terms = Select(is_absent, 0, Formula(b, Take(b, x, axis, index)));
  Shape shape = x->shape();
  shape[axis] = blocks.extent;
  const Reduce add{x->dtype() == DType::kBool ? Fn::kMax : Fn::kAdd, axis};
  return b.Emit(Reshape{shape}, {b.Emit(add, {terms.value()})});
}

}  // namespace

Values ImportCenterCropPad(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape wanted = ReadShape(b, node.input(1), "the shape");
  const std::optional<Ints> axes = node.Find<Ints>("axes");
  const size_t count = axes ? axes->size() : x->shape().size();
  if (wanted.size() != count)
    throw UserError("the shape has {} elements, but needs {}", wanted.size(), count);
  if (axes) {
    const Axes distinct(b, ToShape(*axes), x->rank());  // For its checks.
  }

  Slice crop = WholeOf(x);
  Pad pad{Shape(x->rank(), 0), Shape(x->rank(), 0)};
  Shape shape = x->shape();
  for (int i = 0; i < std::ssize(wanted); ++i) {
    const int axis = axes ? NormalizeAxis((*axes)[i], x->rank()) : i;
    const Dim missing = Max(wanted[i] - shape[axis], 0);
    crop.starts[axis] = FloorDiv(Max(shape[axis] - wanted[i], 0), 2);
    crop.shape[axis] = Min(shape[axis], wanted[i]);
    pad.before[axis] = FloorDiv(missing, 2);
    pad.after[axis] = CeilDiv(missing, 2);
    shape[axis] = wanted[i];
  }
  RequireFitsMemory(shape);
  return {b.Emit(Reshape{shape},
                 {b.Emit(pad, {b.Emit(crop, {x}), b.Literal(Tensor(x->dtype(), {}))})})};
}

Values ImportCol2Im(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireExactRank(x, 3, "the input");
  const Shape image = ReadShape(b, node.input(1), "image_shape");
  const int axes = static_cast<int>(image.size());
  const Shape taps =
      ReadShape(b, WithShape(b, node.input(2), {axes}, "block_shape"), "block_shape");
  const Ints strides = ReadBoundedInts(node, "strides", axes, 1);
  const Ints dilations = ReadBoundedInts(node, "dilations", axes, 1);
  const Ints pads = ReadBoundedInts(node, "pads", 2 * image.size(), 0);

  Shape counts, merged;
  Ints order = {0};
  for (int i = 0; i < axes; ++i) {
    const Dim slack = image[i] + pads[i] + pads[axes + i] - (taps[i] - 1) * dilations[i] - 1;
    b.RequireAtMost(1, taps[i], "block_shape holds a 0");
    b.RequireAtMost(0, slack, std::format("a block does not fit axis {} of the padded image", i));
    counts.push_back(SettleExtent(b, FloorDiv(slack, strides[i]) + 1));
    merged.push_back(taps[i] * counts[i]);
    order.insert(order.end(), {2 + i, 2 + axes + i});
  }
  order.push_back(1);
  const Dim batch = x->shape()[0];
  const Dim channels = SettleExtent(
      b, DivideEvenly(b, x->shape()[1], Product(taps), "axis 1 of the input"), x->shape()[1]);
  x = WithShape(b, x, {batch, x->shape()[1], Product(counts)}, "the input");
  x = b.Emit(Transpose{order}, {b.Emit(Reshape{Join({{batch, channels}, taps, counts})}, {x})});
  x = b.Emit(Reshape{Join({{batch}, merged, {channels}})}, {x});
  for (int i = 0; i < axes; ++i) {
    x = OverlapAdd(b, x, i + 1, {image[i], taps[i], counts[i], strides[i], dilations[i], pads[i]});
  }
  return {axes == 0 ? x : ToChannelsFirst(b, x)};
}

Values ImportDepthToSpace(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireExactRank(x, 4, "the input");
  const Dim side = ReadCount(node, "blocksize");
  const Dim &n = x->shape()[0], &h = x->shape()[2], &w = x->shape()[3];
  const Dim c = DivideEvenly(b, x->shape()[1], side * side, "the number of channels");
  const Shape result = {n, h * side, w * side, c};
  if (ReadOneOf(node, "mode", {"DCR", "CRD"}) == "DCR") {
    return {Shuffle(b, x, {n, h, w, side, side, c}, {0, 1, 3, 2, 4, 5}, result)};
  }
  return {Shuffle(b, x, {n, h, w, c, side, side}, {0, 1, 4, 2, 5, 3}, result)};
}

Values ImportSpaceToDepth(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireExactRank(x, 4, "the input");
  const Dim side = ReadCount(node, "blocksize");
  const Dim &n = x->shape()[0], &c = x->shape()[1];
  const Dim h = DivideEvenly(b, x->shape()[2], side, "the height");
  const Dim w = DivideEvenly(b, x->shape()[3], side, "the width");
  const bool is_dcr = ReadOneOf(node, "mode", {"DCR", "CRD"}) == "DCR";
  const Ints order = is_dcr ? Ints{0, 1, 3, 2, 4, 5} : Ints{0, 1, 3, 5, 2, 4};
  return {Shuffle(b, x, {n, h, side, w, side, c}, order, {n, h, w, side * side * c})};
}

}  // namespace sylvite
