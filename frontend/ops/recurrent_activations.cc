#include "frontend/ops/recurrent_activations.h"

#include <algorithm>
#include <cctype>

#include "ir/error.h"
#include "ir/math.h"
#include "ir/math/elementary.h"
#include "ir/quote.h"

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

const Value* With(Builder& b, Fn fn, const Value* x, double operand) {
  return b.Apply(fn, {x, b.Scalar(x->dtype(), operand)});
}

const Value* Affine(Builder& b, const Value* x, float alpha, float beta) {
  return With(b, Fn::kAdd, With(b, Fn::kMul, x, alpha), beta);
}

// x, but `lower` where x is below `threshold`.
const Value* Below(Builder& b, const Value* x, float threshold, const Value* lower) {
  return b.Apply(Fn::kSelect, {With(b, Fn::kLt, x, threshold), lower, x});
}

const Value* Relu(Builder& b, const Value* x) { return With(b, Fn::kMax, x, 0); }

const Value* Softsign(Builder& b, const Value* x) {
  return b.Apply(Fn::kDiv, {x, With(b, Fn::kAdd, Abs(b, x), 1)});
}

Activation Choose(const std::string& given, Parameters& alphas, Parameters& betas) {
  std::string name = given;
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  if (name == "sigmoid") return Sigmoid;
  if (name == "tanh") return Tanh;
  if (name == "relu") return Relu;
  if (name == "softsign") return Softsign;
  if (name == "softplus") return Softplus;
  if (name == "affine") {
    return [alpha = alphas.Take(1), beta = betas.Take(0)](Builder& b, const Value* x) {
      return Affine(b, x, alpha, beta);
    };
  }
  if (name == "leakyrelu") {
    return [alpha = alphas.Take(0.01F)](Builder& b, const Value* x) {
      return Below(b, x, 0, With(b, Fn::kMul, x, alpha));
    };
  }
  if (name == "thresholdedrelu") {
    return [alpha = alphas.Take(1)](Builder& b, const Value* x) {
      return Below(b, x, alpha, b.Scalar(x->dtype(), 0));
    };
  }
  if (name == "scaledtanh") {
    return [alpha = alphas.Take(1), beta = betas.Take(1)](Builder& b, const Value* x) {
      return With(b, Fn::kMul, Tanh(b, With(b, Fn::kMul, x, beta)), alpha);
    };
  }
  if (name == "hardsigmoid") {
    return [alpha = alphas.Take(0.2F), beta = betas.Take(0.5F)](Builder& b, const Value* x) {
      return With(b, Fn::kMin, Relu(b, Affine(b, x, alpha, beta)), 1);
    };
  }
  if (name == "elu") {
    return [alpha = alphas.Take(1)](Builder& b, const Value* x) {
      return Below(b, x, 0, With(b, Fn::kMul, With(b, Fn::kSub, Exp(b, x), 1), alpha));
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
