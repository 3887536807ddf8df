#include "frontend/ops/indices.h"

#include <algorithm>

#include "frontend/faults.h"
#include "frontend/ops/shapes.h"
#include "ir/fold.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Of a tensor that is not empty.
Interval RangeOf(const Tensor& tensor) {
  Interval range = {INT64_MAX, INT64_MIN};
  for (int64_t i = 0; i < tensor.count(); ++i) {
    range = {std::min(range.min, tensor.IntAt(i)), std::max(range.max, tensor.IntAt(i))};
  }
  return range;
}

const Value* BehindViews(const Value* value) {
  while (value->producer != nullptr && IsView(value->producer->op)) {
    value = value->producer->inputs[0];
  }
  return value;
}

// Whether the indices lie in 0..extent-1 by the way that they were made. The first result of these
// routines holds positions below their first argument, and is only ever seen up to its count.
bool ArePositions(const Value* indices, const Dim& extent) {
  const Value* source = BehindViews(indices);
  if (const auto* iota = source->From<Iota>()) return ProvablyAtMost(iota->count, extent);
  const auto* routine = source->From<Routine>();
  if (routine == nullptr || source != source->producer->output()) return false;
  const bool finds = routine->name == "SylviteFindTrue" ||
                     routine->name.starts_with("SylviteLeast") ||
                     routine->name.starts_with("SylviteUnique");
  return finds && ProvablyAtMost(routine->arguments[0], extent);
}

}  // namespace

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

void RequireIndices(Builder& b, const Value* indices, const Dim& extent) {
  if (ArePositions(indices, extent)) return;
  const Value* source = BehindViews(indices);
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
  const Formula flat(b, b.Emit(Reshape{{indices->type.count()}}, {indices}));
  const Formula in_range = Apply(Fn::kLe, {DimAs(b, -extent, flat.dtype()), flat}) &
                           (flat < DimAs(b, extent, flat.dtype()));
  b.EmitAll(
      Assert{Failure::kBadIndex, "an index is out of range for an extent of " + ToString(extent)},
      {b.Emit(Reduce{Fn::kMin, 0}, {in_range.value()})});
}

Formula CheckedPositions(Builder& b, const Value* indices, const Dim& extent) {
  const Formula index = Formula(b, indices).To(DType::kI64);
  if (ArePositions(indices, extent)) return index;
  RequireIndices(b, indices, extent);
  return Select(index < 0, index + DimAs(b, extent, DType::kI64), index);
}

int TupleLength(const Value* indices, const Shape& shape, int first) {
  RequireRank(indices, first + 1, "indices");
  const std::optional<int64_t> length = indices->shape().back().constant();
  if (!length) throw UnknownLength(indices->shape().back(), "a tuple of indices");
  if (first + *length > std::ssize(shape)) {
    throw UserError("indices has tuples of {}, which is too many for shape {}", *length,
                    ToString(shape));
  }
  return static_cast<int>(*length);
}

const Value* CheckedTuples(Builder& b, const Value* indices, const Shape& shape, int first) {
  const int length = TupleLength(indices, shape, first);
  const Shape tuples = Subshape(indices->shape(), 0, indices->rank() - 1);
  Slice column{Shape(indices->rank(), 0), Shape(indices->rank(), 1), Join({tuples, {1}})};
  Formula place(b, b.BroadcastTo(b.IntScalar(DType::kI64, 0), tuples));
  for (int i = 0; i < length; ++i) {
    const Dim& extent = shape[first + i];
    column.starts.back() = i;
    const Formula position =
        CheckedPositions(b, b.Emit(Reshape{tuples}, {b.Emit(column, {indices})}), extent);
    place = i == 0 ? position : place * DimAs(b, extent, DType::kI64) + position;
  }
  return place.value();
}

const Value* Take(Builder& b, const Value* data, int axis, const Value* indices) {
  const Dim extent = data->shape()[axis];
  const Shape outer = Subshape(data->shape(), 0, axis);
  const Shape inner = Subshape(data->shape(), axis + 1, data->rank());
  const Reshape to_result{Join({outer, indices->shape(), inner})};

  // The primitive picks along the indices' last axis, and both operands are broadcast to the rest.
  const Shape picks = indices->rank() == 0 ? Shape{1} : indices->shape();
  const int leading = static_cast<int>(picks.size()) - 1;
  data = b.Emit(Reshape{Join({outer, Shape(leading, 1), {extent}, inner})}, {data});
  data = b.Emit(Broadcast{Join({outer, Subshape(picks, 0, leading), {extent}, inner})}, {data});
  indices =
      b.Emit(Reshape{Join({Shape(outer.size(), 1), picks, Shape(inner.size(), 1)})}, {indices});
  indices = b.Emit(Broadcast{Join({outer, picks, inner})}, {indices});
  return b.Emit(to_result, {b.Emit(Gather{axis + leading}, {data, indices})});
}

const Value* Overwrite(Builder& b, const Value* data, const Dim& rows, const Dim& width,
                       const Value* places, const Value* updates) {
  const std::vector<Dim> arguments = {rows, width * ByteSize(data->dtype()), places->type.count()};
  return b.Emit(Routine{"SylviteScatter", arguments, {data->type}}, {data, places, updates});
}

const Value* AlongAxis(Builder& b, const Value* vector, int axis, int rank) {
  Shape shape(rank, 1);
  shape[axis] = vector->type.count();
  return b.Emit(Reshape{shape}, {vector});
}

Formula Positions(Builder& b, const Dim& count, int axis, int rank) {
  return {b, AlongAxis(b, b.Emit(Iota{count}, {}), axis, rank)};
}

const Value* FindTrue(Builder& b, const Value* mask) {
  const Dim length = mask->type.count();
  const Values found = b.EmitAll(
      Routine{"SylviteFindTrue", {length}, {{DType::kI64, {length}}, {DType::kI64, {}}}}, {mask});
  return Prefix(b, found[0], b.ReadDims(found[1])[0]);
}

const Value* Prefix(Builder& b, const Value* value, const Dim& count, int axis) {
  return Narrow(b, value, axis, 0, count);
}

Dim ReadExtent(Formula count, std::string_view what) {
  Builder& b = count.builder();
  RequireTrue(b, (count < kMaxDim + 1).value(),
              std::format("{} is not a number in 0..{}", what, kMaxDim));
  const Value* integer = count.To(DType::kI64).value();
  if (const auto known = KnownSplat(integer)) return known->IntAt(0);
  Dim symbol = b.FreshSymbol({0, kMaxDim});
  b.EmitAll(ToDim{symbol}, {integer});
  return symbol;
}

void RequireTrue(Builder& b, const Value* holds, std::string_view otherwise) {
  if (const auto known = KnownSplat(holds); known && known->IntAt(0) == 0) {
    throw UserError("{}", otherwise);
  }
  b.EmitAll(Assert{Failure::kBadArgument, std::string(otherwise)}, {holds});
}

const Value* All(Builder& b, const Value* conditions) {
  const Value* flat = b.Emit(Reshape{{conditions->type.count()}}, {conditions});
  return b.Emit(Reshape{}, {b.Emit(Reduce{Fn::kMin, 0}, {flat})});
}

void RequireAll(Builder& b, const Value* conditions, std::string_view otherwise) {
  RequireTrue(b, All(b, conditions), otherwise);
}

}  // namespace sylvite
