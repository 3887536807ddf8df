#pragma once

// The parts of ONNX Runtime's attention, on the heads of frontend/ops/heads.h.

#include <optional>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite::microsoft {

// The node's `scale`, where 0 stands for none.
std::optional<double> ReadScale(NodeContext& node);
// A score with which a key counts for nothing. It is finite, so that a row of them gives no NaN.
Formula Exclude(Formula scores, Formula excluded);

// Turns pairs among each head's first elements by the angles at `positions`, [batch, sequence].
// The caches are [positions, pairs].
const Value* Rotate(Builder& b, const Value* heads, const Value* positions, const Value* cos_cache,
                    const Value* sin_cache, bool interleaved);

}  // namespace sylvite::microsoft
