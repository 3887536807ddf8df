#include "ir/passes/growth.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "ir/cursor.h"

namespace sylvite {
namespace {

bool IsPrefix(const Node& node) {
  return node.As<Slice>() != nullptr && *node.As<Slice>() == FilledPart(node.output()->shape());
}

// The value that the step starts from, or null if the node is no step.
const Value* TraceStep(Growth::Step& step) {
  Node& node = *step.node;
  if (node.As<Concat>() != nullptr || IsPrefix(node)) return node.inputs[0];
  if (node.As<Reshape>() != nullptr)
    return node.inputs[0]->rank() == node.output()->rank() ? node.inputs[0] : nullptr;
  if (node.As<If>() != nullptr) {
    for (Region& arm : node.regions)
      step.inner.push_back(TraceGrowth(arm, arm.results[step.result]));
    return step.inner[0].start == step.inner[1].start ? step.inner[0].start : nullptr;
  }
  if (node.As<Loop>() == nullptr) return nullptr;
  Region& body = node.regions[0];
  step.inner.push_back(TraceGrowth(body, body.results[step.result + 1]));
  const bool is_carried = step.inner[0].start == body.parameters[step.result].get();
  return is_carried ? node.inputs[step.result + 1] : nullptr;
}

// Whether the loop's lengths follow from its trips, or else are symbols that only this value has.
bool HasPlainLengths(const Node& loop, size_t carried, int64_t axis) {
  const auto& parameters = loop.regions[0].parameters;
  const Dim &length = parameters[carried]->shape()[axis],
            &last = loop.outputs[carried]->shape()[axis];
  return FollowsTrips(loop, carried, axis) ||
         (length.symbol() != nullptr && length != loop.As<Loop>()->trip &&
          length != loop.inputs[carried + 1]->shape()[axis] && last.symbol() != nullptr &&
          CountExtents(parameters, length) == 1 && CountExtents(loop.outputs, last) == 1);
}

// Where each node stands in a walk of a region.
class Positions {
 public:
  explicit Positions(Region& region) { Number(region); }

  int Of(const Node* node) const { return places_.at(node).first; }
  Region& RegionOf(const Node* node) const { return *places_.at(node).second; }
  int DefinitionOf(const Value* value) const { return definitions_.at(value); }

 private:
  void Number(Region& region) {
    for (const auto& parameter : region.parameters) definitions_[parameter.get()] = clock_;
    for (const auto& node : region.nodes) {
      places_[node.get()] = {++clock_, &region};
      for (Region& inner : node->regions) Number(inner);
      for (const auto& output : node->outputs) definitions_[output.get()] = clock_;
    }
  }

  int clock_ = 0;
  std::unordered_map<const Node*, std::pair<int, Region*>> places_;
  std::unordered_map<const Value*, int> definitions_;
};

// The position of the first append that may overwrite a part of the value, if there is one.
std::optional<int> FirstOverwrite(const Value* value, const Growth& growth,
                                  const Positions& positions) {
  bool is_shortened = false;
  std::optional<int> first;
  growth.ForEachStep([&](const Growth::Step& step) {
    const int position = positions.Of(step.node);
    if (first || position <= positions.DefinitionOf(value)) return;
    // One trip of a loop may shorten what the next one appends to.
    const bool is_loop = step.node->As<Loop>() != nullptr;
    is_shortened |= is_loop ? step.inner[0].Shortens() : step.node->As<Slice>() != nullptr;
    const bool appends = is_loop ? step.inner[0].Appends() : step.node->As<Concat>() != nullptr;
    if (is_shortened && appends) first = position;
  });
  return first;
}

void CopyOut(Region& region, const Node* view) {
  Node& slice = **std::ranges::find(region.nodes, view, &std::unique_ptr<Node>::get);
  Cursor cursor = Cursor::After(region, view);
  const Value* memory = cursor.Add(Uninitialized{slice.output()->type}, {}).output();
  Node& copy = cursor.Add(Insert{Shape(memory->rank(), 0)}, {memory, slice.output()});
  // The copy takes over the slice's value, and so its uses.
  std::swap(slice.outputs[0], copy.outputs[0]);
  slice.outputs[0]->producer = &slice;
  copy.outputs[0]->producer = &copy;
  copy.inputs[1] = slice.output();
}

}  // namespace

bool Growth::Appends() const {
  bool found = false;
  ForEachStep([&](const Step& step) { found |= step.node->As<Concat>() != nullptr; });
  return found;
}

bool Growth::Shortens() const {
  bool found = false;
  ForEachStep([&](const Step& step) { found |= step.node->As<Slice>() != nullptr; });
  return found;
}

std::optional<int64_t> Growth::Axis() const {
  std::optional<int64_t> axis;
  bool agrees = Appends() || Shortens();
  const auto changes = [&](int64_t changed) {
    agrees &= axis.value_or(changed) == changed;
    axis = changed;
  };
  const auto compare = [&](const Value* value) {
    for (int i = 0; i < start->rank(); ++i) {
      if (value->shape()[i] != start->shape()[i]) changes(i);
    }
  };
  ForEachStep([&](const Step& step) {
    if (const auto* concat = step.node->As<Concat>()) changes(concat->axis);
    compare(step.node->outputs[step.result].get());
    for (const Growth& each : step.inner) compare(each.start);
  });
  if (!agrees || !axis) return std::nullopt;
  ForEachStep([&](const Step& step) {
    agrees &= step.node->As<Loop>() == nullptr || HasPlainLengths(*step.node, step.result, *axis);
  });
  return agrees ? axis : std::nullopt;
}

Growth TraceGrowth(Region& region, const Value* end) {
  Growth growth = {end, {}};
  while (true) {
    const auto node =
        std::ranges::find(region.nodes, growth.start->producer, &std::unique_ptr<Node>::get);
    if (node == region.nodes.end()) break;
    const auto& outputs = (*node)->outputs;
    const auto result = std::ranges::find(outputs, growth.start, &std::unique_ptr<Value>::get);
    Growth::Step step = {node->get(), static_cast<size_t>(result - outputs.begin()), {}};
    const Value* before = TraceStep(step);
    if (before == nullptr) break;
    growth.start = before;
    growth.steps.push_back(std::move(step));
  }
  std::ranges::reverse(growth.steps);
  return growth;
}

bool CopyOutWhatIsOverwritten(Region& body, const Growth& growth) {
  if (!growth.Appends() || !growth.Shortens()) return true;
  const Positions positions(body);
  Users users = FindUsers(body);
  std::unordered_set<const Value*> values = {growth.start};
  // For each value, how many of its uses are steps, or hand it from a region to a step.
  std::unordered_map<const Value*, size_t> own_uses;
  const auto count_uses = [&](const Growth& run, bool is_arm) {
    const Value* value = run.start;
    if (!is_arm) values.insert(value);
    for (const Growth::Step& step : run.steps) {
      if (step.node->As<If>() == nullptr) ++own_uses[value];
      values.insert(value = step.node->outputs[step.result].get());
    }
    ++own_uses[value];
  };
  std::unordered_set<const Node*> steps;
  count_uses(growth, /*is_arm=*/false);
  growth.ForEachStep([&](const Growth::Step& step) {
    steps.insert(step.node);
    for (const Growth& each : step.inner) count_uses(each, step.node->As<If>() != nullptr);
  });

  std::vector<const Node*> slices;
  for (const Value* value : values) {
    const std::optional<int> overwrite = FirstOverwrite(value, growth, positions);
    if (!overwrite) continue;
    size_t safe_uses = own_uses[value];
    for (const Node* user : users[value]) {
      if (user == nullptr || user->As<Slice>() == nullptr || steps.contains(user) ||
          positions.Of(user) > *overwrite)
        continue;
      slices.push_back(user);
      ++safe_uses;
    }
    if (safe_uses != users[value].size()) return false;
  }
  for (const Node* slice : slices) CopyOut(positions.RegionOf(slice), slice);
  return true;
}

int64_t CountExtents(const std::vector<std::unique_ptr<Value>>& values, const Dim& extent) {
  int64_t count = 0;
  for (const auto& value : values) count += std::ranges::count(value->shape(), extent);
  return count;
}

bool FollowsTrips(const Node& loop, size_t carried, int64_t axis) {
  const Loop& op = *loop.As<Loop>();
  const Dim& length = loop.regions[0].parameters[carried]->shape()[axis];
  return loop.outputs[carried]->shape()[axis] == AtTrip(length, op, op.trips) &&
         loop.inputs[carried + 1]->shape()[axis] == AtTrip(length, op, 0);
}

}  // namespace sylvite
