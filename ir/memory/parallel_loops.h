#pragma once

#include "ir/graph.h"

namespace sylvite {

// Whether the node is a Loop whose trips the threads can share, and that has enough for them to. It
// has a static count, launches only kernels, and carries nothing but memory that those fill and do
// not read. So the threads meet once, at its end, and not after each kernel.
bool HasIndependentTrips(const Node& node);

}  // namespace sylvite
