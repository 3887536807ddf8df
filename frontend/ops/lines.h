#pragma once

// A tensor as a routine sees it: lines along one axis, which may be known only at run time.

#include "ir/builder.h"

namespace sylvite {

// The extents before the axis, on it and after it, each group as one.
struct Lines {
  Dim outer, length, inner;
};

// The running sums or products along the lines of `x`, which is not of a storage type.
const Value* Accumulate(Builder& b, const Value* x, const Lines& lines, Fn combine, bool exclusive,
                        bool reverse);

// `axis` is checked against the shape's rank.
Lines LinesAlong(Builder& b, const Shape& shape, const Dim& axis);

}  // namespace sylvite
