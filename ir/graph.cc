#include "ir/graph.h"

#include <algorithm>
#include <unordered_set>
#include <utility>

#include "ir/infer.h"

namespace sylvite {
namespace {

// Whether an extent of `declared` is a symbol that the arriving value does not have there.
bool RenamesAnExtent(const Type& declared, const Value* arriving) {
  for (int axis = 0; axis < declared.rank(); ++axis) {
    const Dim& extent = declared.shape[axis];
    if (extent.symbol() != nullptr && extent != arriving->shape()[axis]) return true;
  }
  return false;
}

bool DefinesExtents(const Node& node) {
  if (node.As<Loop>() || node.As<Reserve>()) return true;
  if (!node.As<If>()) return false;
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    const Type& type = node.outputs[i]->type;
    if (RenamesAnExtent(type, node.regions[0].results[i]) ||
        RenamesAnExtent(type, node.regions[1].results[i])) {
      return true;
    }
  }
  return false;
}

void Sweep(Region& region, std::unordered_set<const Value*>& live) {
  live.insert(region.results.begin(), region.results.end());
  for (size_t i = region.nodes.size(); i-- > 0;) {
    Node& node = *region.nodes[i];
    auto is_live = [&](const auto& output) { return live.contains(output.get()); };
    if (std::ranges::any_of(node.outputs, is_live) || HasEffect(node)) {
      live.insert(node.inputs.begin(), node.inputs.end());
      for (Region& inner : node.regions) Sweep(inner, live);
    } else {
      region.nodes[i].reset();
    }
  }
  std::erase(region.nodes, nullptr);
}

}  // namespace

const Value* Region::AddParameter(Type type) {
  return parameters.emplace_back(std::make_unique<Value>(Value{std::move(type)})).get();
}

const Node& Region::Append(Op op, Values inputs, std::string origin, std::vector<Region> regions) {
  std::vector<Type> types = InferTypes(op, inputs, regions);
  auto node = std::make_unique<Node>(
      Node{std::move(op), std::move(inputs), {}, std::move(regions), std::move(origin)});
  for (Type& type : types) {
    node->outputs.push_back(std::make_unique<Value>(Value{std::move(type), node.get()}));
  }
  return *nodes.emplace_back(std::move(node));
}

std::optional<size_t> NextStateOf(const Graph& graph, size_t input) {
  const std::string& next = graph.inputs[input].next_state;
  const auto port = std::ranges::find(graph.outputs, next, &Port::name);
  if (next.empty() || port == graph.outputs.end()) return std::nullopt;
  return port - graph.outputs.begin();
}

void ForEachNode(const Region& region, const std::function<void(const Node&)>& visit) {
  for (const auto& node : region.nodes) {
    visit(*node);
    for (const Region& inner : node->regions) ForEachNode(inner, visit);
  }
}

Users FindUsers(const Region& region) {
  Users users;
  auto add_results = [&](const Region& finished) {
    for (const Value* result : finished.results) users[result].push_back(nullptr);
  };
  ForEachNode(region, [&](const Node& node) {
    for (const Value* input : node.inputs) users[input].push_back(&node);
    for (const Region& inner : node.regions) add_results(inner);
  });
  add_results(region);
  return users;
}

bool HasEffect(const Node& node) {
  if (node.As<Check>() || node.As<Assert>() || node.As<ToDim>()) return true;
  for (const Region& region : node.regions) {
    for (const auto& inner : region.nodes) {
      if (HasEffect(*inner)) return true;
    }
  }
  return DefinesExtents(node);
}

void RemoveDeadNodes(Region& region) {
  std::unordered_set<const Value*> live;
  Sweep(region, live);
}

}  // namespace sylvite
