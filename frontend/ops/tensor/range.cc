#include <cmath>
#include <format>

#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/fold.h"
#include "ir/math.h"

namespace sylvite {
namespace {

// The operand as an expression, if it is one and is small enough to compute with.
std::optional<Dim> AsExpression(Formula operand) {
  const std::optional<std::vector<Dim>> known = KnownElements(operand.value());
  if (!known || std::abs(static_cast<double>(known->front().offset())) > 0x1p60)
    return std::nullopt;
  return known->front();
}

// As a u64, in which no distance between two i64 overflows.
Formula CountIntegers(Formula start, Formula limit, Formula delta) {
  auto bits = [](Formula x) { return x.To(DType::kI64).As(DType::kU64); };
  const Formula descends = delta < 0;
  const Formula low = Select(descends, limit, start);
  const Formula high = Select(descends, start, limit);
  const Formula stride = Select(descends, 0 - bits(delta), bits(delta));
  return Select(low < high, (bits(high) - bits(low) - 1) / stride + 1, 0);
}

Dim CountElements(Builder& b, Formula start, Formula limit, Formula delta) {
  RequireTrue(b, Not(b, Equal(delta, 0).value()), "delta is 0");
  const std::optional<Dim> from = AsExpression(start);
  const std::optional<Dim> to = AsExpression(limit);
  const std::optional<Dim> step = AsExpression(delta);
  if (from && to && step && step->constant()) {
    const Dim distance = step->offset() > 0 ? *to - *from : *from - *to;
    Dim count = CeilDiv(Max(distance, 0), std::abs(step->offset()));
    b.RequireAtMost(count, kMaxDim, std::format("the length is not a number in 0..{}", kMaxDim));
    return count;
  }
  const Formula count = IsFloat(start.dtype())
                            ? AtLeast({b, Ceil(b, ((limit - start) / delta).value())}, 0)
                            : CountIntegers(start, limit, delta);
  return ReadExtent(count, "the length");
}

}  // namespace

Values ImportRange(NodeContext& node) {
  Builder& b = node.builder();
  const Formula start(b, AsScalar(b, node.input(0), "start"));
  const Formula limit(b, AsScalar(b, node.input(1), "limit"));
  const Formula delta(b, AsScalar(b, node.input(2), "delta"));
  node.Ignore("stash_type");
  const Formula steps(b, b.Emit(Iota{CountElements(b, start, limit, delta)}, {}));
  const Formula offsets = steps.To(start.dtype()) * delta;
  return {(AsExpression(start) == Dim(0) ? offsets : start + offsets).value()};
}

}  // namespace sylvite
