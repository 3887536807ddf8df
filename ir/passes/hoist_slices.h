#pragma once

#include "ir/graph.h"

namespace sylvite {

// Where only a slice of a value is ever used, and a product or a reduction lies on the way to it,
// this computes only that slice. So a model whose last row of logits is wanted multiplies one row.
Graph HoistSlices(const Graph& graph);

}  // namespace sylvite
