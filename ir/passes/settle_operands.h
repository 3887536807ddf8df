#pragma once

#include "ir/graph.h"

namespace sylvite {

// A MatMul reads a transposed right operand one element or one short row at a time. Where a loop
// would do that to the same operand on every trip, as with attention's keys and values, this writes
// it out transposed beforehand. `with_images`, it does so too for a channels-first image whose
// pixels a window or a Gather reads several times.
Graph SettleOperands(const Graph& graph, bool with_images);

}  // namespace sylvite
