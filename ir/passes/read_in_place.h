#pragma once

#include "ir/graph.h"

namespace sylvite {

// Has a product of few rows read a large right operand once, and as it lies, as a step of attention
// must read its cache. Heads that were repeated become more rows of the left operand. A scale moves
// to the result. Where the operand is transposed, or the result is one column, the sum is taken in
// lanes. Only shapes decide this, so every target rounds alike.
Graph ReadOperandsInPlace(const Graph& graph);

}  // namespace sylvite
