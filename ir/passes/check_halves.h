#pragma once

#include "ir/graph.h"

namespace sylvite {

// Makes the call fail where f16 has overflowed. A product passes infinities and NaN on, so it is
// enough to test the last values of f16 on each way to an output or to a decision. With
// `everywhere`, each value is tested as it is made, which is slow, but names the first.
Graph CheckHalves(const Graph& graph, bool everywhere);

}  // namespace sylvite
