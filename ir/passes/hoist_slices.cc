#include "ir/passes/hoist_slices.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <unordered_map>
#include <vector>

#include "ir/passes/bands.h"
#include "ir/rewrite.h"

namespace sylvite {
namespace {

struct Part {
  int axis;
  Dim start, count;
  bool operator==(const Part&) const = default;
};

// The first axis on which the slice takes a run that needs no check and no symbol of its own.
std::optional<Part> PartTakenBy(const Node& node) {
  const Slice& slice = *node.As<Slice>();
  const Value* operand = node.inputs[0];
  for (int axis = 0; operand->producer != nullptr && axis < operand->rank(); ++axis) {
    const Part part = {axis, slice.starts[axis], slice.shape[axis]};
    const Dim& extent = operand->shape()[axis];
    std::vector<Dim> symbols;
    CollectSymbols(extent, symbols);
    const size_t known = symbols.size();
    for (const Dim& dim : {part.start, part.count}) CollectSymbols(dim, symbols);
    if (part.count != extent && part.count != 0 && slice.steps[axis] == 1 &&
        symbols.size() == known && ProvablyAtMost(0, part.start) &&
        ProvablyAtMost(part.start + part.count, extent) && OperandAxes(*operand->producer, axis)) {
      return part;
    }
  }
  return std::nullopt;
}

// Whether the part of the node's result follows from the same positions of its operands.
bool KeepsPositions(const Node& node, int axis) {
  const bool shifts = node.As<Conv>() || node.As<Winograd>() || node.As<Window>() ||
                      node.As<Pad>() || node.As<Slice>();
  return !shifts && OperandAxes(node, axis);
}

using Parts = std::unordered_map<const Value*, Part>;

// The values of which only a part is to be computed.
Parts FindParts(const Graph& graph) {
  std::vector<const Node*> nodes;
  ForEachNode(graph.body, [&](const Node& node) { nodes.push_back(&node); });
  Users users = FindUsers(graph.body);
  // For each value, what each user that wants only a part wants.
  std::unordered_map<const Value*, std::vector<Part>> wanted;
  Parts parts;
  for (const Node* node : nodes | std::views::reverse) {
    if (node->As<Slice>() != nullptr) {
      if (const auto part = PartTakenBy(*node)) wanted[node->inputs[0]].push_back(*part);
    }
    if (node->outputs.size() != 1 || !wanted.contains(node->output())) continue;
    const std::vector<Part>& wishes = wanted.at(node->output());
    const Part part = wishes[0];
    if (std::ranges::count(wishes, part) != std::ssize(users[node->output()]) ||
        !KeepsPositions(*node, part.axis))
      continue;
    parts.emplace(node->output(), part);
    const std::vector<int> axes = OperandAxes(*node, part.axis).value();
    for (size_t i = 0; i < axes.size(); ++i) {
      if (axes[i] != kUncut) wanted[node->inputs[i]].push_back({axes[i], part.start, part.count});
    }
  }
  for (const Node* node : nodes) {
    const auto is_cut = [&](const Value* input) { return parts.contains(input); };
    if (node->outputs.size() == 1 && !IsProduct(node->op) && node->As<Reduce>() == nullptr &&
        std::ranges::none_of(node->inputs, is_cut))
      parts.erase(node->output());
  }
  return parts;
}

Graph ComputeParts(const Graph& graph, const Parts& parts) {
  return Rewrite(graph, [&](Builder& b, const Node& node, Values inputs) -> std::optional<Values> {
    if (node.As<Slice>() != nullptr && parts.contains(node.inputs[0])) {
      Slice rest = *node.As<Slice>();
      rest.starts[parts.at(node.inputs[0]).axis] = 0;
      return Values{b.Emit(rest, inputs)};
    }
    if (node.outputs.size() != 1 || !parts.contains(node.output())) return std::nullopt;
    const auto& [axis, start, count] = parts.at(node.output());
    const Band band = {start, count};
    const std::vector<int> axes = OperandAxes(node, axis).value();
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (axes[i] != kUncut && !parts.contains(node.inputs[i]))
        inputs[i] = Cut(b, inputs[i], axes[i], band);
    }
    return Values{b.Emit(OpForBand(node, axis, band, band), inputs)};
  });
}

}  // namespace

Graph HoistSlices(const Graph& graph) {
  // Each round moves one axis of a slice. These are enough for a batch and a sequence.
  const Graph once = ComputeParts(graph, FindParts(graph));
  return ComputeParts(once, FindParts(once));
}

}  // namespace sylvite
