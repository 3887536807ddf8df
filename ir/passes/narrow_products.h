#pragma once

#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Makes the products of quantised models read narrow integers. An integer product keeps its result
// to the bit. One of dequantised operands becomes the exact product of their integers, which is
// then scaled once, so its result changes within rounding.
Graph NarrowProducts(const Graph& graph, Remarks& remarks);

}  // namespace sylvite
