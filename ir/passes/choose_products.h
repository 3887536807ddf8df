#pragma once

#include <span>

#include "ir/dot.h"
#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Picks one of the target's `dots` for each product that NarrowProducts has left in integers, and
// stores its operands in that instruction's types. The product names an instruction of several
// terms. One of a single term follows from the types alone. With `winograd`, a 3x3 convolution may
// use that method instead. No result changes.
Graph ChooseProducts(const Graph& graph, std::span<const Dot> dots, bool winograd,
                     Remarks& remarks);

}  // namespace sylvite
