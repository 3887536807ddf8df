#pragma once

#include <string_view>
#include <vector>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite {

// The activation that a fused or a recurrent node names, with all of its parameters.
Formula Activate(Formula x, std::string_view name, const std::vector<float>& parameters = {});

// The same as an operator of its own.
inline Values ImportActivation(NodeContext& node, std::string_view name,
                               const std::vector<float>& parameters = {}) {
  return {Activate({node.builder(), node.input(0)}, name, parameters).value()};
}

}  // namespace sylvite
