#include "frontend/node_order.h"

#include <algorithm>
#include <ranges>
#include <string_view>
#include <unordered_map>
#include <unordered_set>

#include "frontend/graph_walk.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Scope = std::unordered_multiset<std::string>;

// For each node, the nodes that it reads.
std::vector<std::vector<size_t>> FindSources(const ModelGraph& graph, const Scope& outer) {
  std::unordered_map<std::string_view, size_t> producers;
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    for (const std::string& name : graph.nodes[i].outputs) producers.emplace(name, i);
  }
  // A name that is defined twice is the import's to report.
  for (const Declaration& input : graph.inputs) producers.erase(input.name);
  for (const auto& [name, initializer] : graph.initializers) producers.erase(name);

  std::vector<std::vector<size_t>> sources;
  for (const ModelNode& node : graph.nodes) {
    std::vector<size_t>& own = sources.emplace_back();
    for (const std::string& name : ReadsOf(node)) {
      const auto found = producers.find(name);
      if (found == producers.end()) continue;
      // Until a subgraph defines a name anew, that means the outer value.
      if (found->second + 1 < sources.size() || !outer.contains(name)) own.push_back(found->second);
    }
  }
  return sources;
}

// Keeps a valid order as it is. It has a stack of its own, since chains are long.
std::vector<size_t> FindOrder(const ModelGraph& graph, const Scope& outer) {
  enum State : uint8_t { kNew, kOpen, kPlaced };
  std::vector<std::vector<size_t>> sources = FindSources(graph, outer);
  std::vector<State> states(sources.size(), kNew);
  std::vector<size_t> order, path;
  auto visit = [&](size_t node) {
    if (states[node] == kOpen) {
      throw UserError("the graph has a cycle: {} and {} need each other's results",
                      Origin(graph.nodes[node]), Origin(graph.nodes[path.back()]));
    }
    if (states[node] == kPlaced) return;
    states[node] = kOpen;
    path.push_back(node);
  };
  for (size_t first = 0; first < sources.size(); ++first) {
    for (visit(first); !path.empty();) {
      const size_t node = path.back();
      if (sources[node].empty()) {
        states[node] = kPlaced;
        order.push_back(node);
        path.pop_back();
        continue;
      }
      const size_t source = sources[node].back();
      sources[node].pop_back();
      if (source == node) {
        throw UserError("the graph has a cycle: {} needs its own result",
                        Origin(graph.nodes[node]));
      }
      visit(source);
    }
  }
  return order;
}

void Sort(ModelGraph& graph, Scope& outer) {
  std::vector<std::string> own;
  for (const Declaration& input : graph.inputs) own.push_back(input.name);
  for (const auto& [name, initializer] : graph.initializers) own.push_back(name);
  outer.insert(own.begin(), own.end());
  for (ModelNode& node : graph.nodes) {
    for (ModelGraph& subgraph : node.subgraphs) Sort(subgraph, outer);
    own.insert(own.end(), node.outputs.begin(), node.outputs.end());
    outer.insert(node.outputs.begin(), node.outputs.end());
  }
  for (const std::string& name : own) outer.erase(outer.find(name));

  std::vector<ModelNode> sorted;
  sorted.reserve(graph.nodes.size());
  for (const size_t i : FindOrder(graph, outer)) sorted.push_back(std::move(graph.nodes[i]));
  graph.nodes = std::move(sorted);
}

}  // namespace

std::set<std::string> ReadsOf(const ModelNode& node) {
  std::set<std::string> reads(node.inputs.begin(), node.inputs.end());
  for (const ModelGraph& graph : node.subgraphs) {
    std::set<std::string> inner;
    for (const Declaration& output : graph.outputs) inner.insert(output.name);
    for (const ModelNode& each : std::views::reverse(graph.nodes)) {
      for (const std::string& name : each.outputs) inner.erase(name);
      inner.merge(ReadsOf(each));
    }
    for (const Declaration& input : graph.inputs) inner.erase(input.name);
    for (const auto& [name, initializer] : graph.initializers) inner.erase(name);
    reads.merge(inner);
  }
  reads.erase("");
  return reads;
}

void SortNodes(ModelGraph& graph) {
  Scope outer;
  Sort(graph, outer);
}

}  // namespace sylvite
