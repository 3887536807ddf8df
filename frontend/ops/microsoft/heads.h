#pragma once

// The parts of ONNX Runtime's attention, on the heads of frontend/ops/heads.h.

#include <functional>
#include <string_view>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite::microsoft {

// Scores are [batch, heads, queries, keys]. Each head of `key` serves a run of the query's heads.
// They are multiplied by the node's `scale`, or if that is 0 by the usual one.
Formula Scores(NodeContext& node, const Value* query, const Value* key);
// A score with which a key counts for nothing. It is finite, so that a row of them gives no NaN.
Formula Exclude(Formula scores, Formula excluded);
// The values, weighed by the softmax of the scores. `sink`, unless null, is the score of one more
// key, whose value is zero.
const Value* Weigh(Formula scores, const Value* value, const Value* sink = nullptr);

// Turns pairs among each head's first elements by the angles at `positions`, [batch, sequence].
// The caches are [positions, pairs].
const Value* Rotate(Builder& b, const Value* heads, const Value* positions, const Value* cos_cache,
                    const Value* sin_cache, bool interleaved);

}  // namespace sylvite::microsoft
