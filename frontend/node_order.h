#pragma once

#include <set>
#include <string>

#include "frontend/file/model.h"

namespace sylvite {

// With the names that its subgraphs read from outside it.
std::set<std::string> ReadsOf(const ModelNode& node);

// Moves each node before those that read it, in subgraphs too. ONNX demands that order, but tools
// that edit graphs often lose it. Throws UserError if there is a cycle.
void SortNodes(ModelGraph& graph);

}  // namespace sylvite
