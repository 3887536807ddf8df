#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// The elements of an integer or bool value, if it is a small Constant or FromDims, or a
// Broadcast of one.
std::optional<std::vector<Dim>> KnownElements(const Value* value);

// The one element of a Constant that has just one, seen through any Broadcast.
std::optional<Tensor> KnownSplat(const Value* value);

// A Constant or FromDims equal to `op` on `inputs`, whose type is `result`, if the inputs are
// known well enough. This is how a model's shape arithmetic disappears. It does not turn a small
// constant into a huge one, and leaves a Broadcast of a Constant as it is.
std::optional<Op> Fold(const Op& op, const Values& inputs, const Type& result);

// The results of a routine whose operands are constants, unless they would be far larger.
std::optional<std::vector<Tensor>> FoldRoutine(const Routine& op, const Values& inputs);

}  // namespace sylvite
