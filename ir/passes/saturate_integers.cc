#include "ir/passes/saturate_integers.h"

#include <optional>

#include "ir/passes/byte_products.h"
#include "ir/passes/estimate.h"
#include "ir/passes/magnitudes.h"
#include "ir/passes/patterns.h"
#include "ir/passes/quantizing.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

// It leaves room in 16 bits for a zero point.
constexpr double kMostSteps = 32000;

// `rounded` has the zero point in it.
const Value* Clamped(Builder& b, const Value* rounded, const Quantizing& form, DType dtype) {
  rounded = b.Apply(Fn::kMax, {rounded, b.IntScalar(rounded->dtype(), form.least + form.zero)});
  rounded = b.Apply(Fn::kMin, {rounded, b.IntScalar(rounded->dtype(), form.most + form.zero)});
  return b.Emit(Cast{dtype}, {rounded});
}

// As i16, with the zero point.
const Value* Rounded(Builder& b, const Value* steps, int64_t zero) {
  // An odd number in the sum would send ties the other way.
  const int64_t odd = zero & 1;
  const Value* shifter = b.Scalar(DType::kF32, kRoundingShifter + static_cast<double>(zero - odd));
  const Value* bits = b.Emit(Bitcast{DType::kI32}, {b.Apply(Fn::kAdd, {steps, shifter})});
  const Value* rounded = b.Emit(Cast{DType::kI16}, {bits});
  return odd != 0 ? b.Apply(Fn::kAdd, {rounded, b.IntScalar(DType::kI16, odd)}) : rounded;
}

}  // namespace

Graph SaturateIntegers(const Graph& graph, bool has_floats) {
  Magnitudes magnitudes;
  return RewriteFar(graph, [&](Builder& b, const Node& node, const Values&, const Copies& copy) {
    std::optional<Values> outputs;
    if (node.outputs.size() != 1 || !IsByte(node.output())) return outputs;
    const Value* unflipped = BeforeFlip(node.output());
    std::optional<Quantizing> form = MatchQuantizing(unflipped ? unflipped : node.output());
    if (!form || !magnitudes.Of(form->steps).AreBelow(kMostSteps)) return outputs;
    const DType dtype = node.output()->dtype();
    if (unflipped != nullptr) form->zero += dtype == DType::kI8 ? INT8_MIN : -INT8_MIN;
    const Value* rounded = Rounded(b, copy(form->steps), form->zero);
    if (const auto estimate = has_floats
                                  ? std::nullopt
                                  : EstimateRounded(b, form->steps, form->zero, magnitudes, copy))
      rounded = b.Apply(Fn::kSelect, {estimate->is_doubtful, b.Emit(Cast{DType::kI32}, {rounded}),
                                      estimate->rounded});
    return outputs = Values{Clamped(b, rounded, *form, dtype)};
  });
}

}  // namespace sylvite
