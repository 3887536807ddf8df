#include <format>

#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/reduce.h"
#include "ir/math.h"

namespace sylvite {

Values ImportBatchNormalization(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  // Before opset 14, only the outputs tell the mode.
  bool is_training = node.Flag("training_mode");
  for (size_t i = 1; i < node.output_count() && node.opset() < 14; ++i)
    is_training |= node.WantsOutput(i);
  const double momentum = node.Get<float>("momentum");
  node.Ignore("is_test");  // The number of outputs says the same.
  RequireRank(x, 1, "the input");

  // A vector is a batch with one channel. Without `spatial`, each position has its own statistics.
  const bool is_spatial = node.Find<int64_t>("spatial").value_or(1) != 0;
  const Shape own = x->rank() == 1 ? Shape{1} : Subshape(x->shape(), 1, is_spatial ? 2 : x->rank());
  Shape aligned = own;
  aligned.resize(x->rank() - 1, 1);
  auto parameter = [&](size_t index, std::string_view name) {
    const Value* value = node.input(index);
    value = b.Conform(value, own,
                      std::format("{} has the shape {}, but an input of shape {} needs {}", name,
                                  ToString(value->shape()), ToString(x->shape()), ToString(own)));
    return Formula(b, b.Emit(Reshape{aligned}, {Convert(b, value, x->dtype())}));
  };
  const Formula input(b, x), scale = parameter(1, "the scale"), bias = parameter(2, "the bias");
  const Formula mean = parameter(3, "the mean"), variance = parameter(4, "the variance");
  auto factor_for = [&](Formula spread) {
    return scale / SquareRoot(spread + double{node.Get<float>("epsilon")});
  };
  if (!is_training) {
    // In this form, constant statistics fold to one multiply and one add.
    const Formula factor = factor_for(variance);
    const Formula offset = bias - mean * factor;
    return {(input * factor + offset).value()};
  }

  Shape axes = {0};
  for (int axis = 2; axis < x->rank() && is_spatial; ++axis) axes.emplace_back(axis);
  const Reducer over(b, x->shape(), Axes(b, axes, x->rank()));
  const Formula batch_mean = over.Mean(input);
  const Formula centred = input - batch_mean;
  const Formula batch_variance = over.Mean(centred * centred);
  auto statistic = [&](Formula value) {
    return Convert(b, b.Emit(Reshape{own}, {value.value()}), node.values()[3].dtype());
  };
  return {(centred * factor_for(batch_variance) + bias).value(),
          statistic(mean * momentum + batch_mean * (1 - momentum)),
          statistic(variance * momentum + batch_variance * (1 - momentum)), statistic(batch_mean),
          statistic(batch_variance)};
}

}  // namespace sylvite
