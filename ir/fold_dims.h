#pragma once

#include <optional>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// Shape tensors hold an element or two for each axis. Larger ones are data.
inline constexpr int64_t kMaxKnownElements = 128;

// The elements of `op` on operands whose elements are `known`, where that is sure to be what the
// op computes. Its attributes hold no symbol, and the shapes of `inputs` are static.
std::optional<std::vector<Dim>> FoldDims(const Op& op, const Values& inputs,
                                         const std::vector<std::vector<Dim>>& known);

}  // namespace sylvite
