#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "schedule/families/rows/family.h"

namespace sylvite {
namespace {

// One or two operations cost no more than the store and the load that would save them.
bool IsCostly(const Value* value, int depth = 0) {
  const Node* node = value->producer;
  if (node == nullptr) return false;
  if (node->As<Gather>() != nullptr) return true;
  if (!IsElementwise(node->op)) return false;
  return depth == 2 || std::ranges::any_of(node->inputs, [&](const Value* input) {
           return IsCostly(input, depth + 1);
         });
}

Values KeptValues(const Nest& nest, const Shape& whole) {
  // The passes that compute each value: the store, each Reduce and each kept value.
  std::map<const Value*, std::set<const Value*>> passes = {{nest.stored, {nullptr}}};
  Values kept;
  for (const Node* node : nest.computed | std::views::reverse) {
    const Value* value = node->output();
    std::set<const Value*> needing = passes[value];
    if (needing.size() > 1 && value->shape() == whole && IsCostly(value)) kept.push_back(value);
    if (node->As<Reduce>() != nullptr || (!kept.empty() && kept.back() == value)) {
      needing = {value};
    }
    for (const Value* input : node->inputs) passes[input].insert(needing.begin(), needing.end());
  }
  return kept;
}

}  // namespace

std::optional<Rows> Rows::Arrange(const Node* leader, NestBuilder& builder) {
  if (leader == nullptr || leader->As<Reduce>() == nullptr) return std::nullopt;
  Nest& nest = builder.nest;
  const Shape& whole = leader->inputs[0]->shape();
  const size_t position = nest.axes.size() - 1 - leader->As<Reduce>()->axis;
  const Rows rows = {position == 0, KeptValues(nest, whole)};
  const Axis row = builder.TakeAxis(position);
  nest.axes = builder.Coalesced(nest.axes);
  nest.axes.insert(nest.axes.begin() + rows.axis(), row);
  if (std::ssize(nest.axes) == rows.axis() + 1) nest.axes.push_back(builder.UnitAxis());
  if (nest.stored->shape() != whole) nest.folded_axis = rows.axis();
  return rows;
}

}  // namespace sylvite
