#pragma once

#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Turns each 3x3 Conv with constant weights into a Winograd, where its shape says that this is
// faster. Results change within rounding, and so the rule looks at no target.
Graph UseWinograd(const Graph& graph, Remarks& remarks);

}  // namespace sylvite
