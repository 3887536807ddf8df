#pragma once

#include "ir/graph.h"

namespace sylvite {

// Moves work that is the same on every trip out of its loop. Checks stay, since a loop that makes
// no trip must not fail, and so does all that may rely on one.
Graph HoistInvariants(const Graph& graph);

}  // namespace sylvite
