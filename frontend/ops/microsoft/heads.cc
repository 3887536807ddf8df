#include "frontend/ops/microsoft/heads.h"

#include <format>
#include <limits>

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/microsoft/parts.h"
#include "frontend/ops/shapes.h"

namespace sylvite::microsoft {

std::optional<double> ReadScale(NodeContext& node) {
  const double scale = node.Get<float>("scale");
  return scale != 0 ? std::optional(scale) : std::nullopt;
}

Formula Exclude(Formula scores, Formula excluded) {
  return Select(excluded, double{std::numeric_limits<float>::lowest()}, scores);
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
