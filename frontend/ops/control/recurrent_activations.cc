#include "frontend/ops/control/recurrent_activations.h"

#include "frontend/ops/named_activations.h"
#include "llvm/ADT/StringRef.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// A list that the activations which have such a parameter take from, in order.
class Parameters {
 public:
  Parameters(NodeContext& node, const std::string& name)
      : values_(node.Find<std::vector<float>>(name).value_or(std::vector<float>())) {}

  float Take(float otherwise) { return next_ < values_.size() ? values_[next_++] : otherwise; }

 private:
  std::vector<float> values_;
  size_t next_ = 0;
};

struct Known {
  llvm::StringRef name;
  std::vector<float> defaults;  // Of alpha, and then of beta.
};

Activation Choose(const std::string& given, Parameters& alphas, Parameters& betas) {
  static const std::vector<Known> known = {{"Affine", {1, 0}},
                                           {"Elu", {1}},
                                           {"HardSigmoid", {0.2F, 0.5F}},
                                           {"LeakyRelu", {0.01F}},
                                           {"Relu"},
                                           {"ScaledTanh", {1, 1}},
                                           {"Sigmoid"},
                                           {"Softplus"},
                                           {"Softsign"},
                                           {"Tanh"},
                                           {"ThresholdedRelu", {1}}};
  for (const Known& each : known) {
    if (!each.name.equals_insensitive(given)) continue;
    std::vector<float> parameters;
    for (const float otherwise : each.defaults) {
      parameters.push_back((parameters.empty() ? alphas : betas).Take(otherwise));
    }
    return [name = each.name, parameters](Builder& b, const Value* value) {
      const Formula x(b, value);
      // Unlike the operator of that name, it keeps the threshold itself.
      if (name == "ThresholdedRelu") return Select(x < parameters[0], 0, x).value();
      return Activate(x, name, parameters).value();
    };
  }
  throw UserError("ONNX has no activation {}", Quote(given));
}

}  // namespace

std::vector<Activation> ReadActivations(NodeContext& node, const std::vector<std::string>& defaults,
                                        int directions) {
  const size_t count = defaults.size() * directions;
  const auto given = node.Find<std::vector<std::string>>("activations");
  // RNN's own default lists two directions, however many there are.
  if (given && given->size() != count && given->size() != defaults.size() * 2) {
    throw UserError("it has {} activations, but needs {}", given->size(), count);
  }
  Parameters alphas(node, "activation_alpha");
  Parameters betas(node, "activation_beta");
  std::vector<Activation> activations;
  for (size_t i = 0; i < count; ++i) {
    activations.push_back(
        Choose(given ? (*given)[i] : defaults[i % defaults.size()], alphas, betas));
  }
  return activations;
}

}  // namespace sylvite
