#pragma once

#include "ir/graph.h"

namespace sylvite {

// Takes an imported graph through every target-independent pass, verifying after each. In the
// result all arithmetic and copying is inside Kernel nodes. Beside them stand only Constant,
// FromDims, Uninitialized, checks, control, and Reshapes of the results of Kernels, which are the
// same memory. Each result of the graph is a Kernel's, or such a Reshape, and no two share memory.
Graph RunPasses(Graph graph);

}  // namespace sylvite
