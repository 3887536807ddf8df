#pragma once

#include "ir/builder.h"

namespace sylvite {

// The local rules that Builder applies to each node. Gives a simpler value equal to `op` on
// `inputs`, whose type is `result`, or null if there is none.
const Value* Simplify(Builder& builder, const Op& op, const Values& inputs, const Type& result);

}  // namespace sylvite
