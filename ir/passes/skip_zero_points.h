#pragma once

#include "ir/graph.h"

namespace sylvite {

// A part of ChooseProducts. Where a quantised activation is only ever read as i16, less its zero
// point, this does without adding the zero point in the first place.
Graph SkipZeroPoints(const Graph& graph);

}  // namespace sylvite
