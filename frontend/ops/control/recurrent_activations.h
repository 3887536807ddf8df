#pragma once

#include <functional>
#include <string>
#include <vector>

#include "frontend/node_context.h"

namespace sylvite {

using Activation = std::function<const Value*(Builder&, const Value*)>;

// Those of an RNN, GRU or LSTM node: as many as `defaults`, for each direction in turn.
std::vector<Activation> ReadActivations(NodeContext& node, const std::vector<std::string>& defaults,
                                        int directions);

}  // namespace sylvite
