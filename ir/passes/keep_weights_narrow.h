#pragma once

#include "ir/graph.h"

namespace sylvite {

// Has products and gathers read constant weights in the width that the file gives them.
//
// A matrix that is dequantised in blocks, or from 4 bits, becomes a BlockMatrix. Its weights are
// then f32 even if the model rounds them to halves. A constant of halves stays so where products
// alone read it as their weights, and is otherwise widened now.
Graph KeepWeightsNarrow(const Graph& graph);

}  // namespace sylvite
