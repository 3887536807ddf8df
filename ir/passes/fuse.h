#pragma once

#include "ir/graph.h"

namespace sylvite {

// Moves each group that FindGroups finds into a Kernel, with copies of the views and one-element
// constants that it reads. A result of the graph that no kernel writes for it alone gets a kernel
// that copies it. The graph must hold no Concat or Pad.
Graph Fuse(const Graph& graph);

}  // namespace sylvite
