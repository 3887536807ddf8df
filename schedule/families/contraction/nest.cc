#include <algorithm>
#include <utility>

#include "ir/sliding.h"
#include "schedule/families/contraction/family.h"
#include "support/error.h"

namespace sylvite {
namespace {

Contraction OfMatMul(const Node& node, NestBuilder& builder) {
  std::vector<Dim> lhs = builder.StridesOf(node.inputs[0]);
  std::vector<Dim> rhs = builder.StridesOf(node.inputs[1]);
  const Dim lhs_sum = std::exchange(lhs.back(), 0);
  const Dim rhs_sum = std::exchange(rhs[rhs.size() - 2], 0);
  Contraction family = {{.result = node.output(),
                         .lhs = builder.AddAccess(node.inputs[0], lhs),
                         .rhs = builder.AddAccess(node.inputs[1], rhs),
                         .chosen_dot = node.As<MatMul>()->dot,
                         .in_lanes = node.As<MatMul>()->in_lanes.value_or(0)}};
  family.AddSum(builder, node.inputs[0]->shape().back(), lhs_sum, rhs_sum);
  return family;
}

Contraction OfConv(const Node& node, NestBuilder& builder) {
  const Conv& conv = *node.As<Conv>();
  const std::vector<Dim> input = builder.StridesOf(node.inputs[0]);
  const std::vector<Dim> weights = builder.StridesOf(node.inputs[1]);
  const Shape taps = TapsOf(node);
  std::vector<Dim> lhs = input;
  lhs.back() = 0;
  for (size_t i = 0; i < taps.size(); ++i) {
    Ensure(conv.sliding.before[i] == 0, "a dense convolution still has padding");
    lhs[i + 1] = input[i + 1] * conv.sliding.strides[i];
  }
  Contraction family = {{.result = node.output(),
                         .lhs = builder.AddAccess(node.inputs[0], lhs),
                         .rhs = builder.AddAccess(node.inputs[1], {weights.back()}),
                         .chosen_dot = conv.dot}};
  const Dim depth = node.inputs[1]->shape()[taps.size()];
  family.AddSum(builder, depth, input.back(), weights[taps.size()]);
  for (size_t i = taps.size(); i-- > 0;) {
    family.AddSum(builder, taps[i], input[i + 1] * conv.sliding.dilations[i], weights[i]);
  }

  builder.SplitOffGroups(conv.groups, family.lhs, input.back() * depth);
  return family;
}

}  // namespace

std::optional<Contraction> Contraction::Arrange(const Node* leader, NestBuilder& builder) {
  if (leader == nullptr) return std::nullopt;
  const bool is_conv = leader->As<Conv>() != nullptr;
  if (!is_conv && leader->As<MatMul>() == nullptr) return std::nullopt;
  Contraction family = is_conv ? OfConv(*leader, builder) : OfMatMul(*leader, builder);
  family.sums = builder.Coalesced(family.sums);
  family.CutIntoStretches(*leader);
  const Axis columns = builder.TakeAxis(0);
  Axis rows = builder.UnitAxis();
  std::vector<Axis> batches;
  for (const Axis& axis : builder.Coalesced(builder.nest.axes)) {
    if (axis.extent == 1) continue;
    const bool first = family.digits.empty();
    if (axis.strides[family.rhs] != 0 || !(first || Continues(rows, axis, family.lhs))) {
      batches.push_back(axis);
      continue;
    }
    family.digits.push_back({axis.extent, axis.strides[family.lhs]});
    if (first) rows.strides = axis.strides;
    rows.extent = rows.extent * axis.extent;
  }
  rows.strides[family.lhs] = 0;
  builder.nest.axes = {columns, rows};
  std::ranges::copy(batches, std::back_inserter(builder.nest.axes));
  return family;
}

}  // namespace sylvite
