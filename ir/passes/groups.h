#pragma once

#include <unordered_map>

#include "ir/graph.h"

namespace sylvite {

// Decides which nodes share a kernel. Maps each node that a kernel computes to the last node of
// its group, whose result is the only one that reaches memory. A group is elementwise work and
// gathers, with at most one MatMul, Conv or Window before them, or any Reduces along the same
// rows among them; an Insert, or a Reshape and a Transpose, may say where the result goes.
//
// Views and Iotas that are left out cost nothing: each kernel that needs one reads through it.
using Groups = std::unordered_map<const Node*, const Node*>;
Groups FindGroups(const Graph& graph);

// Whether a kernel takes this operand from memory, as opposed to element by element.
bool ReadsFromMemory(const Node& node, size_t operand);

}  // namespace sylvite
