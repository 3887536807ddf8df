#pragma once

#include <unordered_map>

#include "ir/graph.h"

namespace sylvite {

// Decides which nodes share a kernel. Maps each node that a kernel computes to the last node of
// its group, whose result is the only one that reaches memory. A group is elementwise work and
// gathers, with at most one product or Window before them, or any Reduces along the same
// rows among them; an Insert, or a Reshape and a Transpose, may say where the result goes.
//
// Views and Iotas that are left out cost nothing: each kernel that needs one reads through it. So
// does a widening that a product reads.
using Groups = std::unordered_map<const Node*, const Node*>;
Groups FindGroups(const Graph& graph);

// Whether the node casts narrow integers or halves to i32 or f32, which a kernel can do as it loads
// them.
bool IsWidening(const Node& node);

// Whether the node is one of the steps from bytes to their floats. Those are cheaper to repeat in
// each kernel than to store.
bool IsDequantizing(const Node& node);

// Whether a kernel takes this operand from memory, as opposed to element by element.
bool ReadsFromMemory(const Node& node, size_t operand);

}  // namespace sylvite
