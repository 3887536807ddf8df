#pragma once

#include "ir/graph.h"

namespace sylvite {

// Takes an imported graph through every target-independent pass, verifying after each. In the
// result all arithmetic and copying is inside Kernel nodes. Beside them stand only Constant,
// FromDims, Uninitialized, checks and control. Each result of the graph is a different Kernel's.
Graph RunPasses(Graph graph);

}  // namespace sylvite
