#include "frontend/ops/shapes.h"

#include <algorithm>

#include "frontend/faults.h"
#include "support/error.h"

namespace sylvite {
namespace {

constexpr int64_t kLongestList = 4096;
constexpr int64_t kBeyondAnyExtent = kMaxDim + 1;

bool DependsOnValues(const Dim& dim) {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  return std::ranges::any_of(symbols,
                             [](const Dim& each) { return each.symbol()->name.starts_with('?'); });
}

Dim Largest(const Shape& shape) {
  int64_t largest = 1;
  for (const Dim& extent : shape) largest = std::max(largest, extent.range().max);
  return largest;
}

}  // namespace

int NormalizeAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    throw UserError("axis {} is out of range for rank {}", axis, rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Shape Subshape(const Shape& shape, int begin, int end) {
  return {shape.begin() + begin, shape.begin() + end};
}

Shape Join(const std::vector<Shape>& parts) {
  Shape shape;
  for (const Shape& part : parts) shape.insert(shape.end(), part.begin(), part.end());
  return shape;
}

void RequireRank(const Value* value, int least, std::string_view what) {
  if (value->rank() < least) {
    throw UserError("{} has the shape {}, but needs a rank of at least {}", what,
                    ToString(value->shape()), least);
  }
}

void RequireFitsMemory(const Shape& shape) {
  int64_t count = 1;
  for (const Dim& extent : shape) {
    count *= std::clamp<int64_t>(extent.range().min, 1, kBeyondAnyExtent);
    if (count > kMaxDim) {
      throw UserError("shape {} has more than {} elements, which is the limit", ToString(shape),
                      kMaxDim);
    }
  }
}

const Value* AsScalar(Builder& b, const Value* value, std::string_view what) {
  b.RequireEqual(
      value->type.count(), 1,
      std::format("{} must be a scalar, but has the shape {}", what, ToString(value->shape())));
  return b.Emit(Reshape{{}}, {value});
}

const Value* BroadcastOnto(Builder& b, const Value* value, const Shape& shape) {
  const std::string message =
      std::format("shape {} does not broadcast to {}", ToString(value->shape()), ToString(shape));
  if (value->rank() > std::ssize(shape)) throw UserError("{}", message);
  return b.Conform(b.BroadcastTo(value, b.BroadcastShapes({value->shape(), shape})), shape,
                   message);
}

const Value* Narrow(Builder& b, const Value* x, int axis, const Dim& start, const Dim& count) {
  Slice slice = WholeOf(x);
  slice.starts[axis] = start;
  slice.shape[axis] = count;
  return b.Emit(slice, {x});
}

const Value* MoveAxis(Builder& b, const Value* x, int from, int to) {
  Ints order;
  for (int axis = 0; axis < x->rank(); ++axis) {
    if (axis != from) order.push_back(axis);
  }
  order.insert(order.begin() + to, from);
  return b.Emit(Transpose{order}, {x});
}

std::vector<Dim> ReadList(Builder& b, const Value* list, std::string_view what) {
  if (list->rank() > 1) {
    throw UserError("{} must be a list, but has the shape {}", what, ToString(list->shape()));
  }
  const std::optional<int64_t> length = list->type.count().constant();
  if (!length) throw UnknownLength(list->type.count(), what);
  if (*length > kLongestList) {
    throw Unsupported("{} has {} elements, and the limit is {}", what, *length, kLongestList);
  }
  std::vector<Dim> elements = b.ReadDims(list);
  for (Dim& element : elements) {
    if (auto value = element.constant()) {
      element = std::clamp(*value, -kBeyondAnyExtent, kBeyondAnyExtent);
    }
  }
  return elements;
}

Shape ReadShape(Builder& b, const Value* list, std::string_view what) {
  Shape shape = ReadList(b, list, what);
  const std::string message = std::format("{} has a negative element", what);
  for (Dim& extent : shape) {
    b.RequireAtMost(0, extent, message);
    if (extent.range().min < 0) extent = SettleExtent(b, extent);
  }
  RequireFitsMemory(shape);
  return shape;
}

Dim Settle(Builder& b, const Dim& dim, Interval range) {
  return DependsOnValues(dim) ? b.AsSymbol(dim, range) : dim;
}

Dim SettleExtent(Builder& b, const Dim& extent, const Dim& bound) {
  return Settle(b, extent, {0, std::min(bound.range().max, kMaxDim)});
}

Axes::Axes(Builder& b, const std::vector<Dim>& axes, int rank) : b_(b), rank_(rank) {
  if (std::ssize(axes) > rank) {
    throw UserError("there are {} axes, but the rank is {}", axes.size(), rank);
  }
  for (const Dim& axis : axes) {
    if (auto value = axis.constant()) {
      axes_.emplace_back(NormalizeAxis(*value, rank));
      continue;
    }
    const std::string message = std::format("an axis is out of range for rank {}", rank);
    b.RequireAtMost(-rank, axis, message);
    b.RequireAtMost(axis, rank - 1, message);
    axes_.push_back(Settle(b, axis + IsLess(axis, 0) * rank, {0, rank - 1}));
  }
  for (int axis = 0; axis < rank; ++axis) {
    b.RequireAtMost(Contains(axis), 1, std::format("axis {} is listed twice", axis));
  }
}

Axes Axes::Leading(Builder& b, int count, int rank) {
  std::vector<Dim> axes;
  for (int axis = 0; axis < count; ++axis) axes.emplace_back(axis);
  return {b, axes, rank};
}

bool Axes::is_static() const { return StaticExtents(axes_).has_value(); }

Dim Axes::Contains(int axis) const {
  Dim count;
  for (const Dim& listed : axes_) count = count + IsEqual(listed, axis);
  return count;
}

std::vector<Dim> Axes::Scatter(const std::vector<Dim>& values, const Dim& otherwise) const {
  std::vector<Dim> result;
  for (int axis = 0; axis < rank_; ++axis) {
    Dim value = otherwise;
    for (int i = 0; i < size(); ++i) {
      value = value + IsEqual(axes_[i], axis) * (values[i] - otherwise);
    }
    result.push_back(is_static() ? value
                                 : Settle(b_, value, {-kBeyondAnyExtent, kBeyondAnyExtent}));
  }
  return result;
}

Dim Axes::IsUnlistedNumber(int axis, int index) const {
  if (index > axis || axis - index > size()) return 0;
  Dim listed_before;
  for (const Dim& listed : axes_) listed_before = listed_before + IsLess(listed, axis);
  return Min(1 - Contains(axis), IsEqual(axis - listed_before, index));
}

Shape Axes::RemoveFrom(const Shape& shape) const {
  Shape result;
  for (int index = 0; index < rank_ - size(); ++index) {
    Dim extent;
    for (int axis = 0; axis < rank_; ++axis) {
      extent = extent + IsUnlistedNumber(axis, index) * shape[axis];
    }
    result.push_back(is_static() ? extent : SettleExtent(b_, extent, Largest(shape)));
  }
  return result;
}

Shape Axes::InsertInto(const Shape& shape) const {
  Shape result;
  for (int axis = 0; axis < rank_; ++axis) {
    Dim extent = Contains(axis);
    for (int index = 0; index < rank_ - size(); ++index) {
      extent = extent + IsUnlistedNumber(axis, index) * shape[index];
    }
    result.push_back(is_static() ? extent : SettleExtent(b_, extent, Largest(shape)));
  }
  return result;
}

}  // namespace sylvite
