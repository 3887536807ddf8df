#pragma once

#include "ir/graph.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// Computes products of f32 in f16, and the simple arithmetic that leads from one to the next. Work
// that starts from anything else, or leads to a sum or a math function, stays in f32. So does a
// product whose weights do not fit f16, or that multiplies quantised numbers.
Graph UseHalves(const Graph& graph, Remarks& remarks);

}  // namespace sylvite
