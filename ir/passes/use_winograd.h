#pragma once

#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Turns each Conv with constant weights and a window from 2x2 to 5x5 into a Winograd, where its
// shape says that this is faster. Results change within rounding, and so the rule looks at no
// target. Only the smaller tile is accurate enough `for_halves`. A dilated Conv works on a Mosaic.
Graph UseWinograd(const Graph& graph, Remarks& remarks, bool for_halves = false);

// The side of the fastest tile for a Conv with weights of these extents, or 0 for the direct sum.
int BestWinogradSide(const Conv& conv, const Value* images, const Ints& weights);

}  // namespace sylvite
