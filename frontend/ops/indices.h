#pragma once

// What the indexed operators share: checking indices, picking by them, and counts found in data.

#include <string_view>

#include "ir/builder.h"
#include "ir/math/formula.h"

namespace sylvite {

// An index must lie in -extent..extent-1. If not, that is a UserError or a bad index at run time.
void RequireIndex(Builder& b, const Dim& index, const Dim& extent);
void RequireIndices(Builder& b, const Value* indices, const Dim& extent);

// Checks the indices, and gives them as i64 in 0..extent-1.
Formula CheckedPositions(Builder& b, const Value* indices, const Dim& extent);
// Checks each tuple along the last axis of `indices` against the axes of `shape` from `first` on,
// and gives its place among those in row-major order.
const Value* CheckedTuples(Builder& b, const Value* indices, const Shape& shape, int first);
// The length of those tuples.
int TupleLength(const Value* indices, const Shape& shape, int first);

// Replaces `axis` of the data by the axes of the indices, which are known to be in range.
const Value* Take(Builder& b, const Value* data, int axis, const Value* indices);

// A vector as a tensor of rank `rank` that runs along `axis`.
const Value* AlongAxis(Builder& b, const Value* vector, int axis, int rank);
// The i64 numbers 0..count-1, laid out in that way.
Formula Positions(Builder& b, const Dim& count, int axis, int rank);
// The row-major positions of the elements that are true.
const Value* FindTrue(Builder& b, const Value* mask);

// The first `count` entries along `axis`.
const Value* Prefix(Builder& b, const Value* value, const Dim& count, int axis = 0);

// A whole number that is not negative, as an extent. `what` names it, should it be too large.
Dim ReadExtent(Formula count, std::string_view what);
// `holds` is one bool. If it is false, that is a UserError or a bad argument at run time.
void RequireTrue(Builder& b, const Value* holds, std::string_view otherwise);
// Of bools in any shape.
const Value* All(Builder& b, const Value* conditions);
void RequireAll(Builder& b, const Value* conditions, std::string_view otherwise);

inline Formula DimAs(Builder& b, const Dim& dim, DType dtype) {
  return Formula(b, b.DimScalar(dim)).To(dtype);
}

// Writes each of the updates, which are rows of `width` elements, over the row of its place.
const Value* Overwrite(Builder& b, const Value* data, const Dim& rows, const Dim& width,
                       const Value* places, const Value* updates);

}  // namespace sylvite
