#pragma once

#include <cstddef>

#include "ir/graph.h"

namespace sylvite {

// Where elementwise work leads from one tensor of bytes to another, this drops it if it changes no
// byte. If it has more operations than `longest_computed_chain`, it becomes a Gather from a table.
Graph UseTables(const Graph& graph, size_t longest_computed_chain);

}  // namespace sylvite
