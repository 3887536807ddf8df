#include "ir/passes/scatter_in_place.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <ranges>
#include <unordered_set>
#include <vector>

#include "runtime/routines.h"

namespace sylvite {
namespace {

using ValueSet = std::unordered_set<const Value*>;

bool IsScatter(const Node* node) {
  const auto* routine = node != nullptr ? node->As<Routine>() : nullptr;
  return routine != nullptr &&
         (routine->name == "SylviteScatter" || routine->name.starts_with("SylviteCombine"));
}

void FindScatters(Region& region, std::vector<Node*>& scatters) {
  for (const auto& node : region.nodes) {
    if (IsScatter(node.get())) scatters.push_back(node.get());
    for (Region& inner : node->regions) FindScatters(inner, scatters);
  }
}

// Finds, from the end backwards, where each value is read for the last time.
class LastReads {
 public:
  explicit LastReads(const Graph& graph) {
    ValueSet live;
    Visit(graph.body, live);
  }

  // Whether the scatter is the last to read its operand.
  bool IsLast(const Node* scatter) const { return scatters_.contains(scatter); }

  // Whether the value's memory is no other live value's. An If may pass on that of its arm's
  // result.
  bool HasOwnMemory(const Value* value, const Graph& graph) const {
    if (value->producer == nullptr)
      return std::ranges::count(graph.body.parameters, value, &std::unique_ptr<Value>::get) == 0;
    const Node& node = *value->producer;
    if (node.As<If>() == nullptr) return node.As<Constant>() == nullptr;
    const auto index =
        std::ranges::find(node.outputs, value, &std::unique_ptr<Value>::get) - node.outputs.begin();
    return std::ranges::all_of(node.regions, [&](const Region& arm) {
      const Value* result = arm.results[index];
      return !outlive_an_arm_.contains(result) && HasOwnMemory(result, graph);
    });
  }

 private:
  void Visit(const Region& region, ValueSet& live) {
    for (const Value* result : region.results) {
      if (!live.insert(result).second) outlive_an_arm_.insert(result);
    }
    for (const auto& node : region.nodes | std::views::reverse) {
      const Values& inputs = node->inputs;
      if (IsScatter(node.get()) && !live.contains(inputs[0]) &&
          std::ranges::count(inputs, inputs[0]) == 1)
        scatters_.insert(node.get());
      // The next trip reads again whatever this one reads from outside.
      if (node->As<Loop>() != nullptr) live.merge(OuterReads(node->regions[0]));
      std::vector<ValueSet> inner(node->regions.size(), ValueSet());
      for (size_t i = 0; i < inner.size() && node->As<Kernel>() == nullptr; ++i)
        Visit(node->regions[i], inner[i] = live);
      for (ValueSet& each : inner) live.merge(each);
      live.insert(inputs.begin(), inputs.end());
    }
  }

  static ValueSet OuterReads(const Region& body) {
    ValueSet reads;
    for (const auto& [value, users] : FindUsers(body)) reads.insert(value);
    for (const auto& parameter : body.parameters) reads.erase(parameter.get());
    ForEachNode(body, [&](const Node& node) {
      for (const auto& output : node.outputs) reads.erase(output.get());
      for (const Region& region : node.regions) {
        for (const auto& parameter : region.parameters) reads.erase(parameter.get());
      }
    });
    return reads;
  }

  std::unordered_set<const Node*> scatters_;
  ValueSet outlive_an_arm_;
};

// The scatters that lead from a state to its next value with nothing between.
std::unordered_set<const Node*> FindStateUpdates(const Graph& graph, const LastReads& reads) {
  std::unordered_set<const Node*> updates;
  for (size_t input = 0; input < graph.inputs.size(); ++input) {
    const std::optional<size_t> next = NextStateOf(graph, input);
    if (!next) continue;
    std::vector<const Node*> run;
    const Value* value = graph.body.results[*next];
    while (reads.IsLast(value->producer) && value->From<Routine>()->name == "SylviteScatter") {
      run.push_back(value->producer);
      value = value->operand();
    }
    if (value == graph.body.parameters[input].get()) updates.insert(run.begin(), run.end());
  }
  return updates;
}

}  // namespace

void ScatterInPlace(Graph& graph) {
  std::vector<Node*> scatters;
  FindScatters(graph.body, scatters);
  if (scatters.empty()) return;
  const LastReads reads(graph);
  const std::unordered_set<const Node*> state_updates = FindStateUpdates(graph, reads);
  for (Node* node : scatters) {
    auto& routine = std::get<Routine>(node->op);
    if (state_updates.contains(node)) {
      const Dim &row_bytes = routine.arguments[1], &count = routine.arguments[2];
      const Type record = {DType::kI64, {kUndoWords + count * (1 + CeilDiv(row_bytes, 8))}};
      routine.name = kUndoableScatter;
      routine.results.push_back(record);
      node->outputs.push_back(std::make_unique<Value>(record, node));
      routine.in_place = true;
    } else if (reads.IsLast(node) && reads.HasOwnMemory(node->inputs[0], graph) &&
               node->inputs[0]->type == routine.results[0]) {
      routine.in_place = true;
    }
  }
}

}  // namespace sylvite
