#pragma once

#include "ir/graph.h"

namespace sylvite {

// Where a loop carries a value and concatenates onto its end, on any axis, it carries a buffer with
// spare room instead and writes only the new part. So time is linear in the trips. The room is
// made once if the trips have a modest bound, and otherwise grows as Reserve says.
Graph AppendInPlace(const Graph& graph);

}  // namespace sylvite
