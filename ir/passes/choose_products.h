#pragma once

#include <span>

#include "ir/dot.h"
#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Picks one of the target's `dots` for each product that NarrowProducts has left in integers, and
// stores its operands in that instruction's types. The product names an instruction of several
// terms. One of a single term follows from the types alone. No result changes.
Graph ChooseProducts(const Graph& graph, std::span<const Dot> dots, Remarks& remarks);

}  // namespace sylvite
