#pragma once

#include "ir/graph.h"

namespace sylvite {

// Where what is quantised is known to be a small number, this clamps it
// after rounding and not before, which a CPU does as it narrows. It also adds the zero point, and
// any change of sign, in the sum that rounds. Without `has_floats`, it rounds in integers where
// estimate.h can.
Graph SaturateIntegers(const Graph& graph, bool has_floats);

}  // namespace sylvite
