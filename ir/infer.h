#pragma once

#include <vector>

#include "ir/graph.h"

namespace sylvite {

// The types of a node's results. Throws InternalError if its operands, regions and attributes do
// not fit together. What depends on symbols is refused only where it is provably wrong, except
// that shapes which must be equal must be equal in form.
std::vector<Type> InferTypes(const Op& op, const Values& inputs,
                             const std::vector<Region>& regions);

}  // namespace sylvite
