#pragma once

#include "ir/graph.h"

namespace sylvite {

// A part of ChooseProducts. Where what is quantised is known to be a small number, this clamps it
// after rounding and not before, which a CPU does as it narrows. It also adds the zero point, and
// any change of sign, in the sum that rounds.
Graph SaturateIntegers(const Graph& graph);

}  // namespace sylvite
