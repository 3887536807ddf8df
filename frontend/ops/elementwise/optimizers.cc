// The training operators that make one step of gradient descent.

#include <algorithm>
#include <functional>

#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Formulas = std::vector<Formula>;

struct Step {
  Formula rate, count;  // Scalars of the tensor's type.
  Formula x;
  Formula gradient;  // With that of the regularisation.
  Formulas states;
};

// `update` gives one tensor's new value, and then those of its `states` states.
Values Optimize(NodeContext& node, size_t states,
                const std::function<Formulas(const Step&)>& update) {
  Builder& b = node.builder();
  const size_t given = node.inputs().size() - 2;
  const size_t tensors = given / (states + 2);
  if (given % (states + 2) != 0 || node.output_count() != tensors * (states + 1)) {
    throw UserError("each tensor needs {} inputs after R and T, and {} outputs", states + 2,
                    states + 1);
  }
  Values outputs(node.output_count());
  for (size_t i = 0; i < tensors; ++i) {
    const Formula x(b, node.input(2 + i));
    auto like_x = [&](const Value* value) { return Formula(b, value).To(x.dtype()); };
    auto part = [&](size_t kind) { return like_x(node.input(2 + kind * tensors + i)); };
    Step step{like_x(AsScalar(b, node.input(0), "R")),
              like_x(AsScalar(b, node.input(1), "T")),
              x,
              x * node.Get<float>("norm_coefficient") + part(1),
              {}};
    for (size_t state = 0; state < states; ++state) step.states.push_back(part(2 + state));
    const Formulas results = update(step);
    for (size_t kind = 0; kind <= states; ++kind)
      outputs[kind * tensors + i] = results[kind].value();
  }
  return outputs;
}

}  // namespace

Values ImportAdagrad(NodeContext& node) {
  return Optimize(node, 1, [&](const Step& step) -> Formulas {
    const Formula rate = step.rate / (step.count * node.Get<float>("decay_factor") + 1);
    const Formula squares = step.states[0] + step.gradient * step.gradient;
    return {step.x - rate * step.gradient / (SquareRoot(squares) + node.Get<float>("epsilon")),
            squares};
  });
}

Values ImportAdam(NodeContext& node) {
  Builder& b = node.builder();
  const double alpha = node.Get<float>("alpha");
  const double beta = node.Get<float>("beta");
  return Optimize(node, 2, [&](const Step& step) -> Formulas {
    const Formula mean = step.states[0] * alpha + step.gradient * (1 - alpha);
    const Formula squares = step.states[1] * beta + step.gradient * step.gradient * (1 - beta);
    // In f64, since these powers start close to 1.
    const Formula count = step.count.To(DType::kF64);
    auto weight = [&](double decay) {
      return 1 - Formula(b, Pow(b, count.Number(decay).value(), count.value()));
    };
    const Formula correction = Select(0 < count, SquareRoot(weight(beta)) / weight(alpha), 1);
    const Formula rate = step.rate * correction.To(step.x.dtype());
    const Formula x = step.x - rate * mean / (SquareRoot(squares) + node.Get<float>("epsilon"));
    return {x * (1.0 - node.Get<float>("norm_coefficient_post")), mean, squares};
  });
}

Values ImportMomentum(NodeContext& node) {
  const double alpha = node.Get<float>("alpha");
  const bool looks_ahead = ReadOneOf(node, "mode", {"standard", "nesterov"}) == "nesterov";
  return Optimize(node, 1, [&](const Step& step) -> Formulas {
    const Formula beta = Select(0 < step.count, step.x.Number(node.Get<float>("beta")), 1);
    const Formula velocity = step.states[0] * alpha + beta * step.gradient;
    return {step.x - step.rate * (looks_ahead ? step.gradient + velocity * alpha : velocity),
            velocity};
  });
}

}  // namespace sylvite
