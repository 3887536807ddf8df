#pragma once

#include "ir/graph.h"

namespace sylvite {

// Where a quantised activation is only ever read less its zero point, as i16, does without adding
// that in the first place. It hides the ranges of the integers, so it follows NarrowProducts.
Graph SkipZeroPoints(const Graph& graph);

}  // namespace sylvite
