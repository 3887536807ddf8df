#pragma once

// A run is the terms of a product's sum that lie side by side in its left operand. An instruction
// for several terms takes them from one run.

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// The length of each run of a MatMul or a Conv with these constant weights, if the left operand is
// dense. A window's row is one run, where its pixels are neighbours.
int64_t RunLength(const Op& op, const Value* weights);

// The left operand, stored so that a kernel can read each run in steps of `depth` elements. If it
// is copied for that, a Conv's copy has more rows than the window reaches.
const Value* InWholeRuns(Builder& b, const Op& op, const Value* left, const Value* weights,
                         int depth);

}  // namespace sylvite
