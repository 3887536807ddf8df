#pragma once

#include "ir/graph.h"

namespace sylvite {

// Throws InternalError, naming the node, unless every value and symbol is defined before it is
// used, every type is the one that InferTypes gives, and the rules in ops.h and graph.h hold.
void Verify(const Graph& graph);

}  // namespace sylvite
