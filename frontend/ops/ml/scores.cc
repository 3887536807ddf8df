#include "frontend/ops/ml/scores.h"

#include <numbers>

#include "frontend/ops/indices.h"
#include "frontend/ops/ml/attributes.h"
#include "frontend/ops/text/strings.h"
#include "ir/math.h"

namespace sylvite {
namespace {

// By Winitzki's approximation of the inverse of erf, which the runtimes agree on.
Formula Probit(Formula p) {
  constexpr double kShape = 0.147;
  Builder& b = p.builder();
  auto root = [](Formula x) { return Apply(Fn::kSqrt, {x}); };
  const Formula x = p * 2.0 - 1.0;
  const Formula logarithm(b, Log(b, ((1.0 - x) * (1.0 + x)).value()));
  const Formula middle = logarithm * 0.5 + 2 / (std::numbers::pi * kShape);
  const Formula inverse = root(root(middle * middle - logarithm * (1 / kShape)) - middle);
  return Select(x < 0.0, -inverse, inverse) * std::numbers::sqrt2;
}

Formula Softmax(Formula scores, bool keeps_zeros) {
  Builder& b = scores.builder();
  Formula powers(b, Exp(b, (scores - OverLastAxis(Fn::kMax, scores)).value()));
  if (keeps_zeros) powers = Select(1e-7 < Magnitude(scores), powers, 0.0);
  return powers / OverLastAxis(Fn::kAdd, powers);
}

Formula SideBySide(Formula first, Formula second) {
  return {first.builder(), first.builder().Emit(Concat{1}, {first.value(), second.value()})};
}

}  // namespace

PostTransform ReadPostTransform(NodeContext& node) {
  return static_cast<PostTransform>(
      ChoiceOf(node, "post_transform", {"NONE", "SOFTMAX", "LOGISTIC", "SOFTMAX_ZERO", "PROBIT"}));
}

Formula Transform(Formula scores, PostTransform transform) {
  Builder& b = scores.builder();
  if (transform == PostTransform::kNone) return scores;
  if (transform == PostTransform::kLogistic) return {b, Sigmoid(b, scores.value())};
  if (transform == PostTransform::kProbit) return Probit(scores);
  return Softmax(scores, transform == PostTransform::kSoftmaxZero);
}

Formula TransformTargets(Formula targets, PostTransform transform) {
  const bool is_single = targets.value()->shape()[1] == 1;
  return is_single && transform != PostTransform::kProbit ? targets : Transform(targets, transform);
}

Formula PairFromScore(Formula score, bool is_probability, PostTransform transform) {
  if (transform == PostTransform::kProbit) return Probit(SideBySide(1.0 - score, score));
  if (transform == PostTransform::kLogistic) return Transform(SideBySide(-score, score), transform);
  return SideBySide(is_probability ? 1.0 - score : -score, score);
}

Formula OverLastAxis(Fn combine, Formula x) {
  return {x.builder(), x.builder().Emit(Reduce{combine, x.value()->rank() - 1}, {x.value()})};
}

Formula BestClass(Formula scores) {
  Builder& b = scores.builder();
  const Formula position(b, b.Emit(Iota{scores.value()->shape()[1]}, {}));
  const Formula is_worse = scores < OverLastAxis(Fn::kMax, scores);
  return OverLastAxis(Fn::kMin, Select(is_worse, INT32_MAX, position.To(DType::kI32)));
}

Values GiveLabelAndScores(NodeContext& node, const Tensor& labels, Formula choice, Formula scores) {
  Builder& b = node.builder();
  const OnnxValue known = LiteralValue(b, labels);
  const Value* positions =
      b.Emit(Reshape{{choice.value()->shape()[0]}}, {choice.To(DType::kI32).value()});
  return node.SetOutputs({WithTableOf(known, Take(b, known.tensor(), 0, positions)),
                          OnnxValue::OfTensor(scores.To(DType::kF32).value())});
}

}  // namespace sylvite
