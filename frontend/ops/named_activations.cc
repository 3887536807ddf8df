#include "frontend/ops/named_activations.h"

#include "frontend/faults.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

Formula Softsign(Formula x) {
  // From here on the result is 1, which infinity would not give.
  constexpr double kHuge = 0x1p60;
  const Formula held = AtLeast(AtMost(x, kHuge), -kHuge);
  return held / (Magnitude(held) + 1);
}

}  // namespace

Formula Activate(Formula x, std::string_view name, const std::vector<float>& parameters) {
  Builder& b = x.builder();
  auto parameter = [&](size_t index) -> double {
    if (index >= parameters.size()) {
      throw UserError("the activation {} needs more than {} parameters", name, parameters.size());
    }
    return parameters[index];
  };
  auto call = [&](auto function, Formula operand) {
    return Formula(b, function(b, operand.value()));
  };
  auto softplus = [&](Formula y) { return call(Softplus, y); };
  auto elu = [&] { return Select(x < 0, call(ExpMinusOneBelowZero, x) * parameter(0), x); };
  auto ramp = [&](double slope, double offset) {
    return AtMost(AtLeast(x * slope + offset, 0), 1);
  };
  if (name.empty()) return x;
  if (name == "Affine") return x * parameter(0) + parameter(1);
  if (name == "Clip") return AtMost(AtLeast(x, parameter(0)), parameter(1));
  if (name == "Elu") return elu();
  if (name == "HardSigmoid") return ramp(parameter(0), parameter(1));
  if (name == "HardSwish") return x * ramp(1.0 / 6, 0.5);
  if (name == "LeakyRelu") return Select(x < 0, x * parameter(0), x);
  if (name == "ParametricSoftplus") return softplus(x * parameter(1)) * parameter(0);
  if (name == "Relu") return AtLeast(x, 0);
  if (name == "ScaledTanh") return call(Tanh, x * parameter(1)) * parameter(0);
  if (name == "Selu") return elu() * parameter(1);
  if (name == "Sigmoid") return call(Sigmoid, x);
  if (name == "Softplus") return softplus(x);
  if (name == "Softsign") return Softsign(x);
  if (name == "Tanh") return call(Tanh, x);
  if (name == "ThresholdedRelu") return Select(parameter(0) < x, x, 0);
  throw Unsupported("the activation {} is not supported", Quote(name));
}

}  // namespace sylvite
