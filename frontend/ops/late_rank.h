#pragma once

// Tensors whose rank is decided during the call, as that of `x.squeeze()` is.
//
// The IR's ranks are static, so such a tensor is three parts: its elements as a vector, its rank as
// one i64, and its extents as an i64 vector that is filled up with ones. No importer takes one as
// an input: GraphWalk imports the nodes that read it once for each rank.

#include <functional>

#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

inline const Value* RankOf(const OnnxValue& late) { return late.parts[1]; }
Ints RanksOf(const OnnxValue& late);

// `x` without those of its axes whose extent is 1.
OnnxValue WithoutUnitAxes(Builder& b, const Value* x);

// A plain or a late tensor, in the late form.
OnnxValue AsLate(Builder& b, const OnnxValue& value);

// The plain tensor, where the rank is known to be this one.
OnnxValue AtRank(Builder& b, const OnnxValue& late, int64_t rank);
// The same, where another rank is a bad argument. A plain tensor is returned as it is.
OnnxValue RequireLateRank(Builder& b, const OnnxValue& value, int64_t rank,
                          const std::string& otherwise);

// For the bodies of Scan and SequenceMap, whose outputs need one rank.
OnnxValue AtHighestRank(Builder& b, const OnnxValue& value);

// The rank, and then an extent for each axis of the highest rank.
std::vector<Dim> ReadLateShape(Builder& b, const OnnxValue& late);

// Lets `value` also be whatever `other` may be.
void JoinRanks(OnnxValue& value, const OnnxValue& other);
// Forgets the extents that `is_usable` refuses.
void KeepExtents(OnnxValue& value, const std::function<bool(const Dim&)>& is_usable);

// A loop's scan output, from one of its elements and the three parts of all of them, stacked.
OnnxValue StackLate(Builder& b, const OnnxValue& element, const Values& stacked);

}  // namespace sylvite
