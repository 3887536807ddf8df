#include "ir/passes/saturate_integers.h"

#include <optional>

#include "ir/passes/byte_products.h"
#include "ir/passes/magnitudes.h"
#include "ir/passes/patterns.h"
#include "ir/passes/quantizing.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// It leaves room in 16 bits for a zero point.
constexpr double kMostSteps = 32000;

const Value* Saturated(Builder& b, const Quantizing& form, DType dtype) {
  // An odd number in the sum would send ties the other way.
  const int64_t odd = form.zero & 1;
  const Value* shifter =
      b.Scalar(DType::kF32, kRoundingShifter + static_cast<double>(form.zero - odd));
  const Value* rounded = b.Emit(Bitcast{DType::kI32}, {b.Apply(Fn::kAdd, {form.steps, shifter})});
  rounded = b.Emit(Cast{DType::kI16}, {rounded});
  const auto apply = [&](Fn fn, int64_t number) {
    rounded = b.Apply(fn, {rounded, b.IntScalar(DType::kI16, number)});
  };
  if (odd != 0) apply(Fn::kAdd, odd);
  apply(Fn::kMax, form.least + form.zero);
  apply(Fn::kMin, form.most + form.zero);
  return b.Emit(Cast{dtype}, {rounded});
}

}  // namespace

Graph SaturateIntegers(const Graph& graph) {
  Magnitudes magnitudes;
  return RewriteFar(graph, [&](Builder& b, const Node& node, const Values&, const Copies& copy) {
    std::optional<Values> outputs;
    if (node.outputs.size() != 1 || !IsByte(node.output())) return outputs;
    const Value* unflipped = BeforeFlip(node.output());
    std::optional<Quantizing> form = MatchQuantizing(unflipped ? unflipped : node.output());
    if (!form || !magnitudes.Of(form->steps).AreBelow(kMostSteps)) return outputs;
    const DType dtype = node.output()->dtype();
    if (unflipped != nullptr) form->zero += dtype == DType::kI8 ? INT8_MIN : -INT8_MIN;
    form->steps = copy(form->steps);
    return outputs = Values{Saturated(b, *form, dtype)};
  });
}

}  // namespace sylvite
