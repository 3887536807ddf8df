#include "schedule/overwrite.h"

#include <algorithm>
#include <ranges>

namespace sylvite {
namespace {

// What the pass that stores a row computes or loads.
std::unordered_set<const Value*> LastPass(const Nest& nest, const Rows& rows) {
  std::unordered_set<const Value*> needed = {nest.stored};
  for (const Node* node : nest.computed | std::views::reverse) {
    const bool is_ready =
        node->As<Reduce>() != nullptr || std::ranges::count(rows.kept, node->output()) > 0;
    if (needed.contains(node->output()) && !is_ready)
      needed.insert(node->inputs.begin(), node->inputs.end());
  }
  return needed;
}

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

const Value* FindOverwritable(const Nest& nest) {
  const auto* rows = std::get_if<Rows>(&nest.family);
  if (rows == nullptr || !rows->along_last || !rows->stores_whole_rows) return nullptr;
  const std::unordered_set<const Value*> last_pass = LastPass(nest, *rows);
  for (int index = Nest::kResult + 1; index < std::ssize(nest.accesses); ++index) {
    const Access& access = nest.accesses[index];
    auto walks_with_result = [&](const Axis& axis) {
      return axis.strides[index] == axis.strides[Nest::kResult];
    };
    auto is_loaded_last = [&](const auto& load) {
      return load.second == index && last_pass.contains(load.first);
    };
    if (access.base->producer == nullptr && access.base->type == nest.stored->type &&
        access.offset == 0 && nest.tables.empty() &&
        std::ranges::count(nest.accesses, access.base, &Access::base) == 1 &&
        std::ranges::all_of(nest.axes, walks_with_result) &&
        std::ranges::none_of(nest.loads, is_loaded_last)) {
      return access.base;
    }
  }
  return nullptr;
}

std::unordered_set<const Value*> FindPassingValues(const Graph& graph) {
  Users users = FindUsers(graph.body);
  std::unordered_set<const Value*> found;
  AddPassingValues(graph.body, users, found);
  return found;
}

}  // namespace sylvite
