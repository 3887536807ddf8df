#include "ir/passes/sample_first.h"

#include <algorithm>
#include <cmath>
#include <unordered_set>

#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

constexpr int kMostSteps = 12;

bool Samples(const Node* node) {
  return node != nullptr && (node->As<Gather>() != nullptr || node->As<Slice>() != nullptr);
}

bool IsStored(const Value* value) {
  return value->producer == nullptr || Unbroadcast(value)->From<Constant>() != nullptr;
}

// Whether a few views and elementwise steps lead to the value from inputs and constants.
bool IsNearInputs(const Value* value, int& steps_left) {
  if (IsStored(value)) return true;
  const Node& node = *value->producer;
  return (IsView(node.op) || IsElementwise(node.op)) && --steps_left >= 0 &&
         std::ranges::all_of(node.inputs,
                             [&](const Value* input) { return IsNearInputs(input, steps_left); });
}

// `views` lead from `value` to what `sample` reads, with the last of them applied first.
const Value* SampleOf(Builder& b, const Value* value, std::vector<const Op*> views,
                      const Node& sample, Values operands) {
  if (!IsStored(value) && IsView(value->producer->op)) {
    views.push_back(&value->producer->op);
    return SampleOf(b, value->operand(), views, sample, operands);
  }
  if (!IsStored(value)) {
    Values inputs;
    for (const Value* input : value->producer->inputs)
      inputs.push_back(SampleOf(b, input, views, sample, operands));
    return b.Emit(value->producer->op, inputs);
  }
  for (; !views.empty(); views.pop_back()) value = b.Emit(*views.back(), {value});
  const auto* gather = sample.As<Gather>();
  if (gather != nullptr && Unbroadcast(value)->shape()[gather->axis] == 1)
    return b.Emit(Broadcast{sample.output()->shape()}, {Unbroadcast(value)});
  operands[0] = value;
  return b.Emit(sample.op, operands);
}

}  // namespace

Graph SampleFirst(const Graph& graph) {
  Users users = FindUsers(graph.body);
  std::unordered_set<const Node*> chosen;
  for (const auto& node : graph.body.nodes) {
    int steps_left = kMostSteps;
    if (node->outputs.size() != 1 || IsWeight(node->output()) ||
        !IsNearInputs(node->output(), steps_left))
      continue;
    const std::vector<const Node*>& readers = users[node->output()];
    double taken = 0;
    for (const Node* reader : readers) {
      taken += Samples(reader) && reader->inputs[0] == node->output()
                   ? static_cast<double>(TypicalValue(reader->output()->type.count()))
                   : HUGE_VAL;
    }
    if (2 * taken <= static_cast<double>(TypicalValue(node->output()->type.count())))
      chosen.insert(readers.begin(), readers.end());
  }
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    int steps_left = kMostSteps;
    return chosen.contains(&node) && IsNearInputs(inputs[0], steps_left)
               ? std::optional(Values{SampleOf(builder, inputs[0], {}, node, inputs)})
               : std::nullopt;
  });
}

}  // namespace sylvite
