#include <cmath>

#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/layers.h"
#include "ir/fold.h"
#include "ir/math.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

// With the sign of `x`, as in C. The operands have one shape.
Formula TruncatedRemainder(Formula x, Formula y) {
  if (IsInteger(x.dtype())) return Select(Equal(y, 0), y, x - x / y * y);
  Builder& b = x.builder();
  const Type type = {DType::kF64, x.value()->shape()};
  const Values results = b.EmitAll(Routine{"SylviteRemainder", {type.count()}, {type}},
                                   {x.To(DType::kF64).value(), y.To(DType::kF64).value()});
  return Formula(b, results[0]).To(x.dtype());
}

// Exports pad an extent to a multiple in this way, and the result must stay an expression.
const Value* RemainderOfExtents(Builder& b, const Value* x, const Value* y) {
  std::optional<std::vector<Dim>> elements = KnownElements(x);
  const std::optional<std::vector<Dim>> divisors = KnownElements(y);
  if (!elements || !divisors) return nullptr;
  for (size_t i = 0; i < elements->size(); ++i) {
    Dim& element = (*elements)[i];
    const Dim& divisor = (*divisors)[i];
    // Beyond these ranges the product could overflow.
    if (element.range().min < -kMaxDim || !ProvablyAtMost(1, divisor) ||
        divisor.range().max > kMaxDim) {
      return nullptr;
    }
    element = element - FloorDiv(element, divisor) * divisor;
  }
  return b.Emit(FromDims{x->type, *elements}, {});
}

}  // namespace

Values ImportBitShift(NodeContext& node) {
  const std::string direction = ReadOneOf(node, "direction", {"LEFT", "RIGHT"});
  return {node.builder().Apply(direction == "LEFT" ? Fn::kShl : Fn::kShr, node.inputs())};
}

Values ImportIsInf(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  // Nothing equals NaN.
  return {(Equal(x, node.Flag("detect_positive") ? HUGE_VAL : NAN) |
           Equal(x, node.Flag("detect_negative") ? -HUGE_VAL : NAN))
              .value()};
}

Values ImportMean(NodeContext& node) {
  const Formula sum(node.builder(), Variadic(Fn::kAdd)(node)[0]);
  return {(sum / static_cast<double>(node.inputs().size())).value()};
}

Values ImportMod(NodeContext& node) {
  Builder& b = node.builder();
  const Shape shape = b.BroadcastShapes({node.input(0)->shape(), node.input(1)->shape()});
  const Formula x(b, b.BroadcastTo(node.input(0), shape));
  const Formula y(b, b.BroadcastTo(node.input(1), shape));
  if (node.Flag("fmod")) return {TruncatedRemainder(x, y).value()};
  if (const Value* known = RemainderOfExtents(b, x.value(), y.value())) return {known};
  const Formula rest = TruncatedRemainder(x, y);
  const Formula signs_differ = ((rest < 0) & (0 < y)) | ((0 < rest) & (y < 0));
  const Formula floored = Select(signs_differ, rest + y, rest);
  // Even a zero has the divisor's sign.
  return {(IsFloat(x.dtype()) ? WithSignOf(Magnitude(floored), y) : floored).value()};
}

Values ImportSign(NodeContext& node) {
  const Formula x(node.builder(), node.input(0));
  return {Select(0 < x, 1, Select(x < 0, -1, x)).value()};
}

}  // namespace sylvite
