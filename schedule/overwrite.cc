#include "schedule/overwrite.h"

#include <algorithm>

namespace sylvite {
namespace {

bool IsWholeKernel(const Node* node) {
  return node != nullptr && node->As<Kernel>() != nullptr &&
         node->regions[0].results[0]->From<Insert>() == nullptr;
}

void AddPassingValues(const Region& region, Users& users, std::unordered_set<const Value*>& found) {
  std::unordered_set<const Value*> made_here;
  for (const auto& node : region.nodes) {
    if (!IsWholeKernel(node.get())) {
      for (const Region& inner : node->regions) AddPassingValues(inner, users, found);
      continue;
    }
    made_here.insert(node->output());
    if (std::ranges::count(users[node->output()], nullptr) > 0) continue;
    for (const Value* input : node->inputs) {
      if (made_here.contains(input) && users[input].size() == 1) found.insert(input);
    }
  }
}

}  // namespace

std::unordered_set<const Value*> FindPassingValues(const Graph& graph) {
  Users users = FindUsers(graph.body);
  std::unordered_set<const Value*> found;
  AddPassingValues(graph.body, users, found);
  return found;
}

}  // namespace sylvite
