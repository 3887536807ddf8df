#include "schedule/nest_builder.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "ir/passes/groups.h"

namespace sylvite {

bool Continues(const Axis& inner, const Axis& outer, int except) {
  for (int i = 0; i < std::ssize(inner.strides); ++i) {
    if (i != except && outer.strides[i] != inner.strides[i] * inner.extent) return false;
  }
  return true;
}

NestBuilder::NestBuilder(const Region& region, std::span<const Dot> dots) : dots(dots) {
  FindViews(region);
  const Strided store = FindStore(region.results[0]);
  Collect(nest.stored);
  const Node* leader = Leader();
  const bool reduces = leader != nullptr && leader->As<Reduce>() != nullptr;
  for (const Dim& extent :
       (reduces ? leader->inputs[0] : nest.stored)->shape() | std::views::reverse) {
    nest.axes.push_back({extent, {}});
  }
  AddAccess(nullptr, nest.stored->dtype(), store);
  AddLoads();
}

void NestBuilder::FindViews(const Region& region) {
  for (const auto& parameter : region.parameters) {
    views_[parameter.get()] = {parameter.get(), Dense(parameter->shape())};
  }
  for (const auto& node : region.nodes) {
    if (node->As<Iota>() != nullptr) {
      views_[node->output()] = {node->output(), Dense(node->output()->shape())};
    } else if (IsWidening(*node) && views_.contains(node->inputs[0])) {
      views_[node->output()] = View(views_.at(node->inputs[0]));
    } else if (IsView(node->op) && views_.contains(node->inputs[0])) {
      const View source = views_.at(node->inputs[0]);
      if (auto strided = ApplyView(source.strided, node->op)) {
        views_[node->output()] = {source.base, *std::move(strided)};
      }
    }
  }
}

// Takes off the nodes that only say where the result goes.
Strided NestBuilder::FindStore(const Value* result) {
  const Value*& stored = nest.stored = result;
  if (result->From<Reshape>() != nullptr) stored = result->producer->inputs[0];
  Strided store = Dense(stored->shape());
  if (const auto* insert = result->From<Insert>()) {
    stored = result->producer->inputs[1];
    store = *ApplyView(store, Slice{insert->starts, Shape(result->rank(), 1), stored->shape()});
  }
  if (stored->From<Transpose>() != nullptr && !views_.contains(stored)) {
    store = *ApplyView(store, Transpose{InverseOrder(stored->From<Transpose>()->order)});
    stored = stored->producer->inputs[0];
  }
  return store;
}

void NestBuilder::Collect(const Value* value) {
  if (!seen_.insert(value).second) return;
  if (views_.contains(value)) {
    leaves_.push_back(value);
    return;
  }
  const Node& node = *value->producer;
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    if (!ReadsFromMemory(node, i)) Collect(node.inputs[i]);
  }
  if (node.As<Constant>() == nullptr && !IsView(node.op)) nest.computed.push_back(&node);
}

const Node* NestBuilder::Leader() const {
  const auto leader = std::ranges::find_if(nest.computed, [](const Node* node) {
    return !IsElementwise(node->op) && node->As<Gather>() == nullptr;
  });
  return leader == nest.computed.end() ? nullptr : *leader;
}

int NestBuilder::AddAccess(const Value* base, DType dtype, const Strided& strided) {
  nest.accesses.push_back({base, dtype, base != nullptr ? base->dtype() : dtype, strided.offset});
  auto stride = strided.strides.rbegin();
  for (Axis& axis : nest.axes) {
    axis.strides.push_back(stride == strided.strides.rend() ? 0 : *stride++);
  }
  return static_cast<int>(nest.accesses.size()) - 1;
}

int NestBuilder::AddAccess(const Value* value, const std::vector<Dim>& strides) {
  const View& view = views_.at(value);
  return AddAccess(view.base, value->dtype(), {{}, strides, view.strided.offset});
}

void NestBuilder::AddLoads() {
  for (const Value* leaf : leaves_) nest.loads[leaf] = AddAccess(leaf, StridesOf(leaf));
  for (const Node* node : nest.computed) {
    const auto* gather = node->As<Gather>();
    if (gather == nullptr) continue;
    const Value* data = node->inputs[0];
    std::vector<Dim> strides = StridesOf(data);
    const Dim stride = std::exchange(strides[gather->axis], 0);
    nest.tables.emplace_back(node,
                             Table{AddAccess(data, strides), data->shape()[gather->axis], stride});
  }
}

Axis NestBuilder::TakeAxis(size_t index) {
  Axis axis = std::move(nest.axes[index]);
  nest.axes.erase(nest.axes.begin() + static_cast<ptrdiff_t>(index));
  return axis;
}

void NestBuilder::SplitOffGroups(int64_t groups, int input, const Dim& stride) {
  Axis& columns = nest.axes[0];
  columns.extent = FloorDiv(columns.extent, groups);
  Axis axis{groups, {}};
  for (const Dim& each : columns.strides) axis.strides.push_back(each * columns.extent);
  axis.strides[input] = stride;
  nest.axes.insert(nest.axes.end() - 1, axis);
}

std::vector<Axis> NestBuilder::Coalesced(std::span<const Axis> axes) const {
  std::vector<Axis> merged;
  for (const Axis& axis : axes) {
    if (axis.extent == 1) continue;
    if (!merged.empty() && Continues(merged.back(), axis)) {
      merged.back().extent = merged.back().extent * axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  if (merged.empty()) merged.push_back(UnitAxis());
  return merged;
}

}  // namespace sylvite
