#pragma once

#include "ir/graph.h"

namespace sylvite {

// Removes the channels between integer products that no product needs: those that each reader
// weighs with zeros, and those that zero weights make constant. Their share of the elementwise
// work, depthwise convolutions and pooling on the way goes too. No bit changes. Products of floats
// stay whole, since a weight of zero still passes a NaN on.
Graph RemoveDeadChannels(const Graph& graph);

}  // namespace sylvite
