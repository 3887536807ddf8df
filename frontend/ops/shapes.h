#pragma once

// Axes and shapes as models state them. What is wrong throws UserError, or fails at run time.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ir/builder.h"

namespace sylvite {

// A negative axis counts from the end.
int NormalizeAxis(int64_t axis, int rank);

// Axes begin..end-1 of the shape.
Shape Subshape(const Shape& shape, int begin, int end);
Shape Join(const std::vector<Shape>& parts);

void RequireRank(const Value* value, int least, std::string_view what);
// Only what is certain to be too large is refused.
void RequireFitsMemory(const Shape& shape);

// A tensor of one element, as a scalar.
const Value* AsScalar(Builder& b, const Value* value, std::string_view what);
// Broadcasts one way only: `shape` does not grow.
const Value* BroadcastOnto(Builder& b, const Value* value, const Shape& shape);

// Entries start..start+count-1 along `axis`, which must be there.
const Value* Narrow(Builder& b, const Value* x, int axis, const Dim& start, const Dim& count);
const Value* MoveAxis(Builder& b, const Value* x, int from, int to);

// The elements of an operand such as `axes` or `starts`, within -2^31..2^31. Throws UnknownLength
// if its length is dynamic.
std::vector<Dim> ReadList(Builder& b, const Value* list, std::string_view what);
// The same for a list of extents.
Shape ReadShape(Builder& b, const Value* list, std::string_view what);

// Gives a symbol in `range` to an expression over values read at run time, since products of such
// expressions grow exponentially. Returns any other as it is.
Dim Settle(Builder& b, const Dim& dim, Interval range);
// The same for an extent that is at most `bound`.
Dim SettleExtent(Builder& b, const Dim& extent, const Dim& bound = kMaxDim);

// A list of distinct axes, which may be known only at run time. For constant ones, every answer
// below folds to the plain one.
class Axes {
 public:
  Axes(Builder& b, const std::vector<Dim>& axes, int rank);
  // Axes 0..count-1.
  static Axes Leading(Builder& b, int count, int rank);

  int size() const { return static_cast<int>(axes_.size()); }
  bool is_static() const;
  // 1 or 0.
  Dim Contains(int axis) const;

  // For each axis of the tensor, the listed value that belongs to it, else `otherwise`.
  std::vector<Dim> Scatter(const std::vector<Dim>& values, const Dim& otherwise) const;
  // The shape without these axes, and the reverse, which gives them extent 1.
  Shape RemoveFrom(const Shape& shape) const;
  Shape InsertInto(const Shape& shape) const;

 private:
  // 1 if `axis` is not listed, and has `index` others of that kind before it.
  Dim IsUnlistedNumber(int axis, int index) const;

  Builder& b_;
  std::vector<Dim> axes_;
  int rank_;
};

}  // namespace sylvite
