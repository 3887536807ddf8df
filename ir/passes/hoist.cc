#include "ir/passes/hoist.h"

#include <algorithm>
#include <set>
#include <unordered_set>

#include "ir/rewrite.h"

namespace sylvite {
namespace {

using Names = std::set<std::string>;

void AddNames(const std::vector<Dim>& dims, Names& names) {
  std::vector<Dim> symbols;
  for (const Dim& dim : dims) CollectSymbols(dim, symbols);
  for (const Dim& symbol : symbols) names.insert(symbol.symbol()->name);
}

// The symbols that the node uses or defines, outside its regions.
Names NamesOf(const Node& node) {
  Names names;
  Op op = node.op;
  ForEachDim(op, [&](const Dim& dim) { AddNames({dim}, names); });
  for (const Value* input : node.inputs) AddNames(input->shape(), names);
  return names;
}

// Takes the invariant nodes out of `body` and appends them to `before`.
void Extract(Region& body, const Names& outside, std::vector<std::unique_ptr<Node>>& before) {
  std::unordered_set<const Value*> varying;
  for (const auto& parameter : body.parameters) varying.insert(parameter.get());
  Names unchecked = outside;
  bool asserted = false;
  for (std::unique_ptr<Node>& node : body.nodes) {
    const Names names = NamesOf(*node);
    const bool invariant = node->regions.empty() && std::ranges::includes(outside, names) &&
                           std::ranges::none_of(node->inputs, [&](const Value* input) {
                             return varying.contains(input);
                           });
    if (invariant && HasEffect(*node)) {
      std::erase_if(unchecked, [&](const std::string& name) { return names.contains(name); });
      asserted = asserted || node->As<Assert>() != nullptr;
    } else if (invariant && std::ranges::includes(unchecked, names) &&
               !(asserted && node->As<Gather>() != nullptr)) {
      before.push_back(std::move(node));
      continue;
    }
    for (const auto& output : node->outputs) varying.insert(output.get());
  }
  std::erase(body.nodes, nullptr);
}

void Hoist(Region& region, Names in_scope) {
  for (const auto& parameter : region.parameters) AddNames(parameter->shape(), in_scope);
  std::vector<std::unique_ptr<Node>> nodes;
  for (std::unique_ptr<Node>& node : region.nodes) {
    const auto* loop = node->As<Loop>();
    for (Region& inner : node->regions) {
      Names inner_scope = in_scope;
      if (loop != nullptr) AddNames({loop->trip}, inner_scope);
      Hoist(inner, std::move(inner_scope));
    }
    if (loop != nullptr) Extract(node->regions[0], in_scope, nodes);
    in_scope.merge(NamesOf(*node));
    if (loop != nullptr) in_scope.erase(loop->trip.symbol()->name);
    nodes.push_back(std::move(node));
  }
  region.nodes = std::move(nodes);
}

}  // namespace

Graph HoistInvariants(const Graph& graph) {
  Graph copy = Rewrite(graph);
  Hoist(copy.body, {});
  return copy;
}

}  // namespace sylvite
