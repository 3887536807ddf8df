// Normalisations by statistics of the input itself.

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "frontend/ops/tensor/reduce.h"
#include "ir/math.h"

namespace sylvite {
namespace {

// What MeanVarianceNormalization adds to the deviation before opset 29, which has `epsilon`.
constexpr float kLeastDeviation = 1e-9F;

Formula MeanAlong(Formula x, int axis) {
  Builder& b = x.builder();
  const Value* sum = b.Emit(Reduce{Fn::kAdd, axis}, {x.value()});
  return {b, DivideByCount(b, sum, x.value()->shape()[axis])};
}

// Each channel's statistics come first, and a group's from those. So the channels and the image are
// never merged into one axis, which the channels-last layout could not do without a copy.
Values NormalizeGroups(NodeContext& node, const Value* x, const Dim& groups, const Dim& members,
                       bool scales_each_channel) {
  Builder& b = node.builder();
  const Dim batch = x->shape()[0];
  const Dim channels = x->shape()[1];
  const DType working = ReadPrecision(node, "stash_type");
  auto by_group = [&](Formula each) {
    return Formula(b, b.Emit(Reshape{{batch, groups, members}}, {each.value()}));
  };
  auto by_channel = [&](Formula each) {
    const Value* spread = b.BroadcastTo(each.value(), {batch, groups, members});
    return Formula(b, b.Emit(Reshape{{batch, channels, 1}}, {spread}));
  };
  auto parameter = [&](size_t index, std::string_view name) {
    const Shape shape = {1, groups, scales_each_channel ? members : 1};
    const Value* list =
        WithShape(b, node.input(index), {scales_each_channel ? channels : groups}, name);
    return Formula(b, b.Emit(Reshape{shape}, {list})).To(working);
  };

  const Shape flat = {batch, channels, Product(Subshape(x->shape(), 2, x->rank()))};
  const Formula rows = Formula(b, b.Emit(Reshape{flat}, {x})).To(working);
  const Formula own_mean = MeanAlong(rows, 2);
  Formula variance = by_group(MeanAlong((rows - own_mean) * (rows - own_mean), 2));
  Formula mean = by_group(own_mean);
  if (members != 1) {
    const Formula offset = mean - MeanAlong(mean, 2);
    variance = MeanAlong(variance + offset * offset, 2);
    mean = MeanAlong(mean, 2);
  }
  const Formula factor =
      parameter(1, "the scale") / SquareRoot(variance + node.Get<float>("epsilon"));
  const Formula y =
      (rows - by_channel(mean)) * by_channel(factor) + by_channel(parameter(2, "the bias"));
  return {b.Emit(Reshape{node.input(0)->shape()}, {y.To(x->dtype()).value()})};
}

}  // namespace

Values ImportGroupNormalization(NodeContext& node) {
  RequireRank(node.input(0), 2, "the input");
  const int64_t groups = ReadCount(node, "num_groups");
  const Dim members =
      DivideEvenly(node.builder(), node.input(0)->shape()[1], groups, "the number of channels");
  return NormalizeGroups(node, node.input(0), groups, members,
                         /*scales_each_channel=*/node.opset() >= 21);
}

Values ImportInstanceNormalization(NodeContext& node) {
  RequireRank(node.input(0), 2, "the input");
  const Value* x = node.input(0);
  const Dim groups = x->shape()[1];
  // PyTorch spells a GroupNorm so, with each group reshaped to one channel.
  if (x->From<Reshape>() != nullptr && x->operand()->rank() > 2 &&
      groups.constant().value_or(0) > 0) {
    const Shape& image = x->operand()->shape();
    const std::optional<Dim> members = ExactDiv(image[1], groups);
    if (image[0] == x->shape()[0] && members && members->constant())
      return NormalizeGroups(node, x->operand(), groups, *members, /*scales_each_channel=*/false);
  }
  return NormalizeGroups(node, x, groups, 1, /*scales_each_channel=*/false);
}

Values ImportMeanVarianceNormalization(NodeContext& node) {
  Builder& b = node.builder();
  const Formula x(b, node.input(0));
  const int rank = node.input(0)->rank();
  Ints listed = node.Find<Ints>("axes").value_or(Ints{0, 2, 3});
  if (node.Flag("across_channels")) listed.clear();
  const Reducer over(
      b, node.input(0)->shape(),
      listed.empty() ? Axes::Leading(b, rank, rank) : Axes(b, ToShape(listed), rank));
  const Formula centred = x - over.Mean(x);
  if (node.Find<int64_t>("normalize_variance") == 0) return {centred.value()};
  const double epsilon = node.Find<float>("epsilon").value_or(kLeastDeviation);
  return {(centred / (SquareRoot(over.Mean(centred * centred)) + epsilon)).value()};
}

}  // namespace sylvite
