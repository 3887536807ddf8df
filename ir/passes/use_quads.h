#pragma once

#include "ir/graph.h"
#include "ir/integer_unit.h"

namespace sylvite {

// Makes an integer product that NarrowProducts has left read the bytes themselves, where `unit`
// takes those four at a time. Their zero point then comes off the sums. No result changes.
Graph UseQuads(const Graph& graph, const IntegerUnit& unit);

// Whether `unit` multiplies these weights four at a time.
bool SuitsQuads(const Tensor& weights, const IntegerUnit& unit);

// The type of the bytes that it multiplies them with.
DType QuadType(const IntegerUnit& unit);

}  // namespace sylvite
