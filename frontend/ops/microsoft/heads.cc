#include "frontend/ops/microsoft/heads.h"

#include <format>
#include <limits>

#include "frontend/ops/heads.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"

namespace sylvite::microsoft {

Formula Scores(NodeContext& node, const Value* query, const Value* key) {
  Builder& b = node.builder();
  const Formula products(b, MultiplyHeads(b, query, b.Emit(Transpose{{0, 1, 3, 2}}, {key})));
  if (const double scale = node.Get<float>("scale"); scale != 0) return products * scale;
  return products * (1 / Apply(Fn::kSqrt, {DimAs(b, query->shape()[3], query->dtype())}));
}

Formula Exclude(Formula scores, Formula excluded) {
  return Select(excluded, double{std::numeric_limits<float>::lowest()}, scores);
}

const Value* Weigh(Formula scores, const Value* value, const Value* sink) {
  Builder& b = scores.builder();
  Formula top(b, b.Emit(Reduce{Fn::kMax, 3}, {scores.value()}));
  if (sink != nullptr) top = Apply(Fn::kMax, {top, Formula(b, sink)});
  auto power = [&](Formula score) { return Formula(b, Exp(b, (score - top).value())); };
  const Formula powers = power(scores);
  Formula sum(b, b.Emit(Reduce{Fn::kAdd, 3}, {powers.value()}));
  if (sink != nullptr) sum = sum + power({b, sink});
  return MultiplyHeads(b, (powers * (1 / sum)).value(), value);
}

const Value* Rotate(Builder& b, const Value* heads, const Value* positions, const Value* cos_cache,
                    const Value* sin_cache, bool interleaved) {
  const Shape& shape = heads->shape();
  const Dim pairs = WithRank(cos_cache, 2, "cos_cache")->shape()[1];
  sin_cache = WithShape(b, sin_cache, cos_cache->shape(), "sin_cache");
  b.RequireAtMost(2 * pairs, shape[3],
                  std::format("cos_cache has the shape {}, which is too wide for heads of {}",
                              ToString(cos_cache->shape()), ToString(shape[3])));
  // The members of a pair lie along an axis of their own.
  const int axis = interleaved ? 4 : 3;
  auto by_pairs = [&](const Dim& members) {
    return interleaved ? Shape{pairs, members} : Shape{members, pairs};
  };
  auto angles = [&](const Value* cache) {
    const Reshape aligned{Join({{positions->shape()[0], 1, shape[2]}, by_pairs(1)})};
    return Formula(b, b.Emit(aligned, {LookUp(b, cache, positions)}));
  };
  const Formula cos = angles(cos_cache);
  const Formula sin = angles(sin_cache);
  const Shape outer = Subshape(shape, 0, 3);
  const Value* paired =
      b.Emit(Reshape{Join({outer, by_pairs(2)})}, {Narrow(b, heads, 3, 0, 2 * pairs)});
  const Formula x(b, Narrow(b, paired, axis, 0, 1));
  const Formula y(b, Narrow(b, paired, axis, 1, 1));
  const Value* turned =
      b.Emit(Concat{axis}, {(x * cos - y * sin).value(), (y * cos + x * sin).value()});
  turned = b.Emit(Reshape{Join({outer, {2 * pairs}})}, {turned});
  if (2 * pairs == shape[3]) return turned;
  const Value* rest = Narrow(b, heads, 3, 2 * pairs, Max(shape[3] - 2 * pairs, 0));
  return WithShape(b, b.Emit(Concat{3}, {turned, rest}), shape, "the result");
}

}  // namespace sylvite::microsoft
