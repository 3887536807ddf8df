// Operators that choose or place each element by its position.

#include <algorithm>

#include "frontend/file/element_type.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// For the last two axes: the column less the row.
Formula Diagonals(Builder& b, const Shape& shape) {
  return Counting(b, shape.back(), 1, 2) - Counting(b, shape[shape.size() - 2], 0, 2);
}

// An i64 as an i32. No position is as far out as the ends of that range.
Formula Saturated(Formula x) { return AtLeast(AtMost(x, kMaxDim), -kMaxDim).To(DType::kI32); }

const Value* Zero(Builder& b, DType dtype) { return b.Literal(Tensor(dtype, {})); }

// Requires low <= x <= high of every element.
void RequireWithin(Formula x, const Dim& low, const Dim& high, std::string_view what) {
  Builder& b = x.builder();
  const Formula holds = Apply(Fn::kLe, {DimAs(b, low, x.dtype()), x}) &
                        Apply(Fn::kLe, {x, DimAs(b, high, x.dtype())});
  RequireAll(b, holds.value(),
             std::format("{} must lie in {}..{}", what, ToString(low), ToString(high)));
}

}  // namespace

Values ImportEyeLike(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireExactRank(x, 2, "the input");
  const std::optional<int64_t> code = node.Find<int64_t>("dtype");
  const DType dtype = code ? FromOnnxType(*code) : x->dtype();
  if (dtype == DType::kString) throw UserError("dtype must be a number's or bool");
  const int64_t k = std::clamp(node.Get<int64_t>("k"), -kMaxDim, kMaxDim);
  return {Convert(b, Equal(Diagonals(b, x->shape()), k).value(), dtype)};
}

Values ImportHardmax(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  Shape shape = x->shape();
  if (node.opset() < 13) {  // The axes from `axis` on count as one.
    shape = Join({Subshape(shape, 0, axis), {Product(Subshape(shape, axis, x->rank()))}});
  }
  const Formula rows(b, b.Emit(Reshape{shape}, {x}));
  const Formula is_best = Equal(rows, Formula(b, b.Emit(Reduce{Fn::kMax, axis}, {rows.value()}))) |
                          Formula(b, IsNaN(b, rows.value()));
  const Formula position = Counting(b, shape[axis], axis, rows.value()->rank());
  const Formula first(b,
                      b.Emit(Reduce{Fn::kMin, axis}, {Select(is_best, position, kMaxDim).value()}));
  return {b.Emit(Reshape{x->shape()}, {Equal(position, first).To(x->dtype()).value()})};
}

Values ImportMaxUnpool(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const size_t axes = SpatialShape(x).size();
  const Shape taps = *ReadKernelShape(node, axes);
  const Ints strides = ReadBoundedInts(node, "strides", axes, 1);
  const Ints pads = ReadBoundedInts(node, "pads", 2 * axes, 0);
  Shape shape = x->shape();
  for (size_t i = 0; i < axes; ++i) {
    shape[i + 2] = (shape[i + 2] - 1) * strides[i] + taps[i] - pads[i] - pads[axes + i];
  }
  // The indices count within the result, as MaxPool's do within the image that it has pooled.
  if (const Value* given = node.input(2)) {
    shape = ReadShape(b, WithShape(b, given, {x->rank()}, "output_shape"), "output_shape");
  }
  for (int axis = 2; axis < x->rank(); ++axis) {
    b.RequireAtMost(0, shape[axis], std::format("pads remove more than axis {} holds", axis));
    shape[axis] = Max(shape[axis], 0);
  }
  RequireFitsMemory(shape);
  const Value* indices = WithShape(b, node.input(1), x->shape(), "I");
  return {Overwrite(b, b.BroadcastTo(Zero(b, x->dtype()), shape), Product(shape), 1,
                    CheckedPositions(b, indices, Product(shape)).value(), x)};
}

Values ImportOneHot(NodeContext& node) {
  Builder& b = node.builder();
  const Value* indices = Convert(b, node.input(0), DType::kI64);
  const Dim depth =
      ReadShape(b, Convert(b, AsScalar(b, node.input(1), "depth"), DType::kI64), "depth")[0];
  const Value* values = WithShape(b, node.input(2), {2}, "values");
  const int rank = indices->rank() + 1;
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), rank);
  Shape shape = indices->shape();
  shape.insert(shape.begin() + axis, 1);
  Formula hot(b, b.Emit(Reshape{shape}, {indices}));
  if (node.opset() >= 11) hot = Select(hot < 0, hot + DimAs(b, depth, DType::kI64), hot);
  const Formula is_hot = Equal(Saturated(hot), Counting(b, depth, axis, rank));
  return {b.Apply(Fn::kSelect,
                  {is_hot.value(), Narrow(b, values, 0, 1, 1), Narrow(b, values, 0, 0, 1)})};
}

Values ImportReverseSequence(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireRank(x, 2, "the input");
  const auto batch_axis = node.Get<int64_t>("batch_axis");
  const auto time_axis = node.Get<int64_t>("time_axis");
  if ((batch_axis != 0 || time_axis != 1) && (batch_axis != 1 || time_axis != 0)) {
    throw UserError("one of batch_axis and time_axis must be 0, and the other 1");
  }
  const Dim& steps = x->shape()[time_axis];
  const Value* lengths = WithShape(b, node.input(1), {x->shape()[batch_axis]}, "sequence_lens");
  RequireWithin({b, lengths}, 0, steps, "sequence_lens");
  const Formula length =
      Formula(b, AlongAxis(b, lengths, static_cast<int>(batch_axis), x->rank())).To(DType::kI32);
  const Formula time = Counting(b, steps, static_cast<int>(time_axis), x->rank());
  const Formula source = Select(time < length, length - 1 - time, time);
  return {b.Emit(Gather{time_axis}, {x, b.BroadcastTo(source.value(), x->shape())})};
}

Values ImportTensorScatter(NodeContext& node) {
  Builder& b = node.builder();
  const Value* cache = node.input(0);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), cache->rank());
  if (axis == 0) throw UserError("axis cannot be the batch's");
  RequireExactRank(node.input(1), cache->rank(), "update");
  Shape shape = cache->shape();
  const Dim capacity = std::exchange(shape[axis], node.input(1)->shape()[axis]);
  const Dim& length = shape[axis];
  const Value* update = WithShape(b, node.input(1), shape, "update");
  b.RequireAtMost(length, capacity, "the update is longer than the cache");

  // Places are counted along [batch, the axes between, sequence].
  const Formula room = DimAs(b, capacity, DType::kI64);
  const bool wraps = ReadOneOf(node, "mode", {"linear", "circular"}) == "circular";
  Formula position = Counting(b, length, 2, 3).To(DType::kI64);
  if (const Value* given = node.input(2)) {
    const Formula start(b, AlongAxis(b, WithShape(b, given, {shape[0]}, "write_indices"), 0, 3));
    if (!wraps) RequireWithin(start, 0, capacity - length, "write_indices");
    auto remainder = [&](Formula x) { return x - x / room * room; };
    position = wraps ? remainder(position + remainder(start) + room) : position + start;
  }
  const Shape lines = {shape[0], Product(Subshape(shape, 1, axis)), 1};
  const Formula line(b, b.Emit(Reshape{lines}, {b.Emit(Iota{Product(lines)}, {})}));
  return {Overwrite(b, cache, Product(lines) * capacity,
                    Product(Subshape(shape, axis + 1, cache->rank())),
                    (line * room + position).value(), update)};
}

Values ImportTrilu(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  RequireRank(x, 2, "the input");
  const Formula k = Saturated(
      {b, node.input(1) != nullptr ? AsScalar(b, node.input(1), "k") : Zero(b, DType::kI64)});
  const Formula diagonal = Diagonals(b, x->shape());
  const Formula is_cleared = node.Flag("upper") ? diagonal < k : k < diagonal;
  return {b.Apply(Fn::kSelect, {is_cleared.value(), Zero(b, x->dtype()), x})};
}

}  // namespace sylvite
