#pragma once

// What the models do last: transform their scores, and choose a label. Scores are [samples, n].

#include <cstdint>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite {

// In the order of TreeEnsemble's numbers.
enum class PostTransform : uint8_t { kNone, kSoftmax, kLogistic, kSoftmaxZero, kProbit };

PostTransform ReadPostTransform(NodeContext& node);
Formula Transform(Formula scores, PostTransform transform);
// For a regressor, whose single target only PROBIT changes.
Formula TransformTargets(Formula targets, PostTransform transform);

// Two classes' scores from the second's alone, which is either a probability or a margin.
Formula PairFromScore(Formula score, bool is_probability, PostTransform transform);

// Keeps the last axis, with extent 1.
Formula OverLastAxis(Fn combine, Formula x);
// i32[samples, 1]: where each row's greatest score first stands.
Formula BestClass(Formula scores);

// Sets a classifier's two outputs. `choice` is [samples, 1], of positions or bools.
Values GiveLabelAndScores(NodeContext& node, const Tensor& labels, Formula choice, Formula scores);

}  // namespace sylvite
