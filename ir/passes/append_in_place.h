#pragma once

#include "ir/graph.h"

namespace sylvite {

// Where a loop carries a value and changes only its end (growth.h), it carries a buffer with spare
// room instead, and writes only the new part. So time is linear in the trips. The room is made once
// if the trips have a modest bound, and otherwise grows as Reserve says.
//
// A state that grows is such a buffer already. If the call only appends to it, it does so in place.
Graph AppendInPlace(const Graph& graph);

}  // namespace sylvite
