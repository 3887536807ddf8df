#pragma once

#include "ir/graph.h"

namespace sylvite {

// Makes a precondition of each top-level Check on the inputs' symbols alone, and rebuilds the body
// with what the preconditions imply: symbols that are equal, and narrower ranges. So a slice to
// min(s, 512) that must have s rows is no slice at all. Throws UserError if no input can pass.
Graph LearnFromChecks(const Graph& graph);

}  // namespace sylvite
