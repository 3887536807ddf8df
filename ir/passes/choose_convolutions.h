#pragma once

#include "ir/graph.h"

namespace sylvite {

struct VectorUnit {
  int lanes = 1;  // Of f32.
  bool shuffles_cheaply = false;
};

// A matrix product wastes the lanes that a convolution's group has no output channel for. So this
// gives such a Conv of f32 one of two other forms, in both of which the kernel supplies padding:
// - With narrow groups, a vector holds several groups, as a depthwise layer's does. If a group has
//   more outputs than inputs, its inputs are repeated first.
// - With few outputs in all, a vector holds neighbouring pixels.
// No result changes.
Graph ChooseConvolutions(const Graph& graph, const VectorUnit& unit);

}  // namespace sylvite
