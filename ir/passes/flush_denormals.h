#pragma once

#include "ir/graph.h"

namespace sylvite {

// Replaces denormal f32 weights of convolutions and matrix products by zero. Trained models hold
// them, and each one can cost the inner loop a hundred cycles.
Graph FlushDenormalWeights(const Graph& graph);

}  // namespace sylvite
