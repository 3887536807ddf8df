#include <algorithm>

#include "frontend/ops/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/fold.h"
#include "ir/math.h"

namespace sylvite {
namespace {

void RequireIndex(Builder& b, const Dim& index, const Dim& extent) {
  const std::string message = std::format("index {} is out of range for an extent of {}",
                                          ToString(index), ToString(extent));
  auto require_at_most = [&](const Dim& low, const Dim& high) {
    if (ProvablyAtMost(low, high)) return;
    if (ProvablyAtMost(high + 1, low)) throw UserError("{}", message);
    b.EmitAll(Check{low, Check::Relation::kAtMost, high, Failure::kBadIndex, message}, {});
  };
  if (index.range().min > kMaxDim || index.range().max < -kMaxDim) throw UserError("{}", message);
  require_at_most(-extent, index);
  require_at_most(index, extent - 1);
}

// Of a tensor that is not empty.
Interval RangeOf(const Tensor& tensor) {
  Interval range = {INT64_MAX, INT64_MIN};
  for (int64_t i = 0; i < tensor.count(); ++i) {
    range = {std::min(range.min, tensor.IntAt(i)), std::max(range.max, tensor.IntAt(i))};
  }
  return range;
}

void RequireIndices(Builder& b, const Value* indices, const Dim& extent) {
  const Value* source = indices;
  while (source->producer != nullptr && IsView(source->producer->op)) {
    source = source->producer->inputs[0];
  }
  if (const auto* constant = source->From<Constant>()) {
    if (constant->value.count() == 0) return;
    const auto [min, max] = RangeOf(constant->value);
    if (source == indices) {
      RequireIndex(b, min, extent);
      RequireIndex(b, max, extent);
      return;
    }
    // A view, such as the first n of a table of positions, may leave the bad indices out.
    if (const int64_t least = extent.range().min; least > 0 && -least <= min && max < least) return;
  }
  const Value* flat = b.Emit(Reshape{{indices->type.count()}}, {indices});
  auto limit = [&](const Dim& dim) { return Convert(b, b.DimScalar(dim), indices->dtype()); };
  const Value* in_range = b.Apply(Fn::kAnd, {b.Apply(Fn::kLe, {limit(-extent), flat}),
                                             b.Apply(Fn::kLt, {flat, limit(extent)})});
  b.EmitAll(
      Assert{Failure::kBadIndex, "an index is out of range for an extent of " + ToString(extent)},
      {b.Emit(Reduce{Fn::kMin, 0}, {in_range})});
}

const Value* SliceOne(Builder& b, const Value* data, int axis, const Dim& index) {
  const Dim& extent = data->shape()[axis];
  RequireIndex(b, index, extent);
  Slice slice{Shape(data->rank(), 0), Shape(data->rank(), 1), data->shape()};
  slice.starts[axis] = index + IsLess(index, 0) * extent;
  slice.shape[axis] = 1;
  return b.Emit(slice, {data});
}

}  // namespace

Values ImportGather(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const Value* indices = node.input(1);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), data->rank());
  const Dim extent = data->shape()[axis];
  const Shape outer = Subshape(data->shape(), 0, axis);
  const Shape inner = Subshape(data->shape(), axis + 1, data->rank());
  const Reshape to_result{Join({outer, indices->shape(), inner})};
  if (auto known = KnownElements(indices); known && indices->rank() == 0) {
    return {b.Emit(to_result, {SliceOne(b, data, axis, known->front())})};
  }
  RequireIndices(b, indices, extent);

  // The primitive picks along the indices' last axis, and both operands are broadcast to the rest.
  const Shape picks = indices->rank() == 0 ? Shape{1} : indices->shape();
  const int leading = static_cast<int>(picks.size()) - 1;
  data = b.Emit(Reshape{Join({outer, Shape(leading, 1), {extent}, inner})}, {data});
  data = b.Emit(Broadcast{Join({outer, Subshape(picks, 0, leading), {extent}, inner})}, {data});
  indices =
      b.Emit(Reshape{Join({Shape(outer.size(), 1), picks, Shape(inner.size(), 1)})}, {indices});
  indices = b.Emit(Broadcast{Join({outer, picks, inner})}, {indices});
  return {b.Emit(to_result, {b.Emit(Gather{axis + leading}, {data, indices})})};
}

}  // namespace sylvite
