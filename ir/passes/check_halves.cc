#include "ir/passes/check_halves.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "ir/passes/patterns.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

using ValueSet = std::unordered_set<const Value*>;

bool IsHalfProduct(const Node& node) {
  return IsProduct(node.op) && node.output()->dtype() == DType::kF16;
}

// The values of f16 that such products read or make, and what is computed from them in f16. The
// model's own halves may well be infinite, as in a mask.
ValueSet FindHalves(const std::vector<const Node*>& nodes) {
  ValueSet halves;
  for (const Node* node : nodes) {
    for (const Value* input : IsHalfProduct(*node) ? node->inputs : Values()) {
      for (; IsViewed(input); input = input->operand()) continue;
      halves.insert(input);
    }
  }
  for (const Node* node : nodes) {
    if (node->outputs.size() != 1 || node->output()->dtype() != DType::kF16) continue;
    const auto is_ours = [&](const Value* input) { return halves.contains(input); };
    if (std::ranges::any_of(node->inputs, is_ours)) halves.insert(node->output());
  }
  std::erase_if(halves, IsWeight);
  return halves;
}

// Those from which an output or a decision is reached without another product of f16.
ValueSet FindLast(const std::vector<const Node*>& nodes, const Region& body,
                  const ValueSet& halves) {
  ValueSet needed(body.results.begin(), body.results.end()), last;
  for (const Node* node : nodes) {
    for (const Region& region : node->regions)
      needed.insert(region.results.begin(), region.results.end());
  }
  for (const Node* node : nodes | std::views::reverse) {
    const bool is_needed = std::ranges::any_of(
        node->outputs, [&](const auto& output) { return needed.contains(output.get()); });
    if (!is_needed && !node->outputs.empty() && node->regions.empty()) continue;
    if (node->outputs.size() == 1 && halves.contains(node->output()) && !IsView(node->op)) {
      last.insert(node->output());
    } else {
      needed.insert(node->inputs.begin(), node->inputs.end());
    }
  }
  return last;
}

// The magnitudes' bits order as they do, with infinity and then NaN above all others.
void AssertFinite(Builder& b, const Value* halves, bool is_first) {
  constexpr int kMagnitude = 0x7fff, kInfinity = 0x7c00;
  const Value* bits =
      b.Emit(Bitcast{DType::kI16}, {b.Emit(Reshape{{halves->type.count()}}, {halves})});
  const Value* peak = b.Emit(Reduce{Fn::kMax, 0},
                             {b.Apply(Fn::kAnd, {bits, b.IntScalar(DType::kI16, kMagnitude)})});
  b.EmitAll(Assert{Failure::kOverflow,
                   is_first ? "its result is not finite in f16, whose range ends at 65504"
                            : "a value has overflowed f16 by this node, or an input is not finite"},
            {b.Apply(Fn::kLt, {peak, b.IntScalar(DType::kI16, kInfinity)})});
}

}  // namespace

Graph CheckHalves(const Graph& graph, bool everywhere) {
  std::vector<const Node*> nodes;
  ForEachNode(graph.body, [&](const Node& node) { nodes.push_back(&node); });
  const ValueSet halves = FindHalves(nodes);
  const ValueSet checked = everywhere ? halves : FindLast(nodes, graph.body, halves);
  return Rewrite(graph, [&](Builder& b, const Node& node, const Values& inputs) {
    std::optional<Values> outputs;
    if (node.outputs.size() == 1 && node.regions.empty() && checked.contains(node.output())) {
      outputs = Values{b.Emit(node.op, inputs)};
      AssertFinite(b, outputs->front(), everywhere);
    }
    return outputs;
  });
}

}  // namespace sylvite
