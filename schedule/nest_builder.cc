#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <unordered_set>
#include <utility>

#include "ir/passes/groups.h"
#include "ir/sliding.h"
#include "ir/strided.h"
#include "schedule/nest.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Whether stepping `outer` carries on where `inner` ends, for every access but `except`.
bool Continues(const Axis& inner, const Axis& outer, int except = -1) {
  for (int i = 0; i < std::ssize(inner.strides); ++i) {
    if (i != except && outer.strides[i] != inner.strides[i] * inner.extent) return false;
  }
  return true;
}

// Drops the axes of extent 1 and merges neighbours. The order of the elements stays.
std::vector<Axis> Coalesced(std::span<const Axis> axes) {
  std::vector<Axis> merged;
  for (const Axis& axis : axes) {
    if (axis.extent == 1) continue;
    if (!merged.empty() && Continues(merged.back(), axis)) {
      merged.back().extent = merged.back().extent * axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  return merged;
}

template <typename T>
T Extract(std::vector<T>& items, size_t index) {
  T item = std::move(items[index]);
  items.erase(items.begin() + static_cast<ptrdiff_t>(index));
  return item;
}

class NestBuilder {
 public:
  explicit NestBuilder(const Region& region) {
    FindViews(region);
    const Strided store = FindStore(region.results[0]);
    Collect(nest_.stored);
    const Node* leader = Leader();
    const bool reduces = leader != nullptr && leader->As<Reduce>() != nullptr;
    for (const Dim& extent :
         (reduces ? leader->inputs[0] : nest_.stored)->shape() | std::views::reverse) {
      nest_.axes.push_back({extent, {}});
    }
    AddAccess(nullptr, nest_.stored->dtype(), store);
    AddLoads();

    if (leader == nullptr) {
      nest_.axes = AtLeastOne(Coalesced(nest_.axes));
    } else if (reduces) {
      nest_.family = ArrangeRows(*leader);
    } else if (leader->As<MatMul>() != nullptr) {
      nest_.family = ArrangeMatMul(*leader);
    } else if (leader->As<Conv>() != nullptr && !IsDepthwise(*leader)) {
      nest_.family = ArrangeConv(*leader);
    } else if (leader->As<Winograd>() != nullptr) {
      nest_.family = ArrangeWinograd(*leader);
    } else {
      nest_.family = ArrangeStencil(*leader);
    }
  }

  Nest Take() { return std::move(nest_); }

 private:
  struct View {
    const Value* base;
    Strided strided;
  };

  void FindViews(const Region& region) {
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
  Strided FindStore(const Value* result) {
    const Value*& stored = nest_.stored = result;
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

  void Collect(const Value* value) {
    if (!seen_.insert(value).second) return;
    if (views_.contains(value)) {
      leaves_.push_back(value);
      return;
    }
    const Node& node = *value->producer;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!ReadsFromMemory(node, i)) Collect(node.inputs[i]);
    }
    if (node.As<Constant>() == nullptr && !IsView(node.op)) nest_.computed.push_back(&node);
  }

  const Node* Leader() const {
    const auto leader = std::ranges::find_if(nest_.computed, [](const Node* node) {
      return !IsElementwise(node->op) && node->As<Gather>() == nullptr;
    });
    return leader == nest_.computed.end() ? nullptr : *leader;
  }

  // The strides are those of the last axes of the nest's shape, outermost first.
  int AddAccess(const Value* base, DType dtype, const Strided& strided) {
    nest_.accesses.push_back({base, dtype, strided.offset});
    auto stride = strided.strides.rbegin();
    for (Axis& axis : nest_.axes) {
      axis.strides.push_back(stride == strided.strides.rend() ? 0 : *stride++);
    }
    return static_cast<int>(nest_.accesses.size()) - 1;
  }

  int AddAccess(const Value* value, const std::vector<Dim>& strides) {
    const View& view = views_.at(value);
    return AddAccess(view.base, value->dtype(), {{}, strides, view.strided.offset});
  }

  std::vector<Dim> StridesOf(const Value* value) const { return views_.at(value).strided.strides; }

  void AddLoads() {
    for (const Value* leaf : leaves_) nest_.loads[leaf] = AddAccess(leaf, StridesOf(leaf));
    for (const Node* node : nest_.computed) {
      const auto* gather = node->As<Gather>();
      if (gather == nullptr) continue;
      const Value* data = node->inputs[0];
      std::vector<Dim> strides = StridesOf(data);
      const Dim stride = std::exchange(strides[gather->axis], 0);
      nest_.tables.emplace_back(
          node, Table{AddAccess(data, strides), data->shape()[gather->axis], stride});
    }
  }

  Axis UnitAxis() const { return {1, std::vector<Dim>(nest_.accesses.size(), 0)}; }

  std::vector<Axis> AtLeastOne(std::vector<Axis> axes) const {
    if (axes.empty()) axes.push_back(UnitAxis());
    return axes;
  }

  Rows ArrangeRows(const Node& reduce) {
    const size_t position = nest_.axes.size() - 1 - reduce.As<Reduce>()->axis;
    const Axis row = Extract(nest_.axes, position);
    std::vector<Axis> others = AtLeastOne(Coalesced(nest_.axes));
    nest_.axes.clear();
    if (position != 0) nest_.axes.push_back(Extract(others, 0));
    nest_.axes.push_back(row);
    std::ranges::copy(AtLeastOne(others), std::back_inserter(nest_.axes));
    const Shape& whole = reduce.inputs[0]->shape();
    return {position == 0, nest_.stored->shape() == whole, KeptValues(whole)};
  }

  Values KeptValues(const Shape& whole) const {
    // The passes that compute each value: the store, each Reduce and each kept value.
    std::map<const Value*, std::set<const Value*>> passes = {{nest_.stored, {nullptr}}};
    Values kept;
    for (const Node* node : nest_.computed | std::views::reverse) {
      const Value* value = node->output();
      std::set<const Value*> needing = passes[value];
      if (needing.size() > 1 && value->shape() == whole && IsDear(value)) kept.push_back(value);
      if (node->As<Reduce>() != nullptr || (!kept.empty() && kept.back() == value)) {
        needing = {value};
      }
      for (const Value* input : node->inputs) passes[input].insert(needing.begin(), needing.end());
    }
    return kept;
  }

  // One or two operations cost no more than the store and the load that would save them.
  static bool IsDear(const Value* value, int depth = 0) {
    const Node* node = value->producer;
    if (node == nullptr) return false;
    if (node->As<Gather>() != nullptr) return true;
    if (!IsElementwise(node->op)) return false;
    return depth == 2 || std::ranges::any_of(node->inputs, [&](const Value* input) {
             return IsDear(input, depth + 1);
           });
  }

  Axis Sum(const Contraction& family, const Dim& extent, const Dim& lhs, const Dim& rhs) const {
    Axis axis = UnitAxis();
    axis.extent = extent;
    axis.strides[family.lhs] = lhs;
    axis.strides[family.rhs] = rhs;
    return axis;
  }

  Contraction ArrangeMatMul(const Node& node) {
    std::vector<Dim> lhs = StridesOf(node.inputs[0]);
    std::vector<Dim> rhs = StridesOf(node.inputs[1]);
    const Dim lhs_sum = std::exchange(lhs.back(), 0);
    const Dim rhs_sum = std::exchange(rhs[rhs.size() - 2], 0);
    Contraction family{
        node.output(), AddAccess(node.inputs[0], lhs), AddAccess(node.inputs[1], rhs), {}, {}};
    family.sums = {Sum(family, node.inputs[0]->shape().back(), lhs_sum, rhs_sum)};
    return ArrangeContraction(std::move(family));
  }

  Contraction ArrangeConv(const Node& node) {
    const Conv& conv = *node.As<Conv>();
    const std::vector<Dim> input = StridesOf(node.inputs[0]);
    const std::vector<Dim> weights = StridesOf(node.inputs[1]);
    const Shape taps = TapsOf(node);
    std::vector<Dim> lhs = input;
    lhs.back() = 0;
    for (size_t i = 0; i < taps.size(); ++i) {
      Ensure(conv.sliding.before[i] == 0, "a dense convolution still has padding");
      lhs[i + 1] = input[i + 1] * conv.sliding.strides[i];
    }
    Contraction family{node.output(),
                       AddAccess(node.inputs[0], lhs),
                       AddAccess(node.inputs[1], {weights.back()}),
                       {},
                       {}};
    const Dim depth = node.inputs[1]->shape()[taps.size()];
    family.sums = {Sum(family, depth, input.back(), weights[taps.size()])};
    for (size_t i = taps.size(); i-- > 0;) {
      family.sums.push_back(
          Sum(family, taps[i], input[i + 1] * conv.sliding.dilations[i], weights[i]));
    }

    // The groups are a batch axis, split off the output channels.
    Axis& columns = nest_.axes[0];
    columns.extent = FloorDiv(columns.extent, conv.groups);
    Axis groups{conv.groups, {}};
    for (const Dim& stride : columns.strides) groups.strides.push_back(stride * columns.extent);
    groups.strides[family.lhs] = input.back() * depth;
    nest_.axes.insert(nest_.axes.end() - 1, groups);
    return ArrangeContraction(std::move(family));
  }

  Contraction ArrangeContraction(Contraction family) {
    family.sums = AtLeastOne(Coalesced(family.sums));
    const Axis columns = Extract(nest_.axes, 0);
    Axis rows = UnitAxis();
    std::vector<Axis> batches;
    for (const Axis& axis : Coalesced(nest_.axes)) {
      const bool first = family.digits.empty();
      if (axis.strides[family.rhs] != 0 || !(first || Continues(rows, axis, family.lhs))) {
        batches.push_back(axis);
        continue;
      }
      family.digits.push_back({axis.extent, axis.strides[family.lhs]});
      if (first) rows.strides = axis.strides;
      rows.extent = rows.extent * axis.extent;
    }
    rows.strides[family.lhs] = 0;
    nest_.axes = {columns, rows};
    std::ranges::copy(batches, std::back_inserter(nest_.axes));
    return family;
  }

  WinogradTiles ArrangeWinograd(const Node& node) {
    std::vector<Dim> input = StridesOf(node.inputs[0]);
    const std::vector<Dim> weights = StridesOf(node.inputs[1]);
    const Shape& shape = node.inputs[1]->shape();
    const std::vector<Side> sides = TakeSides(node, input, weights);
    const Dim channel_stride = std::exchange(input.back(), 0);
    Contraction family{node.output(),
                       AddAccess(node.inputs[0], input),
                       AddAccess(node.inputs[1], {weights.back()}),
                       {},
                       {}};
    family.sums = {Sum(family, shape[2], channel_stride, weights[2]),
                   Sum(family, shape[0] * shape[1], 0, weights[1])};
    return {family, sides, static_cast<int>(shape[0].constant().value())};
  }

  Stencil ArrangeStencil(const Node& node) {
    const auto* window = node.As<Window>();
    std::vector<Dim> input = StridesOf(node.inputs[0]);
    const std::vector<Dim> weights =
        window != nullptr ? std::vector<Dim>(window->taps.size(), 0) : StridesOf(node.inputs[1]);
    const std::vector<Side> sides = TakeSides(node, input, weights);
    return {node.output(), window != nullptr ? window->combine : Fn::kAdd,
            AddAccess(node.inputs[0], input),
            window != nullptr ? -1 : AddAccess(node.inputs[1], {weights.back()}), sides};
  }

  // Takes the spatial strides out of `input`.
  static std::vector<Side> TakeSides(const Node& node, std::vector<Dim>& input,
                                     const std::vector<Dim>& weights) {
    const Sliding& sliding = SlidingOf(node);
    const Shape taps = TapsOf(node);
    const Shape& extents = node.inputs[0]->shape();
    std::vector<Side> sides;
    for (size_t i = taps.size(); i-- > 0;) {
      sides.push_back({.taps = taps[i],
                       .before = sliding.before[i],
                       .input_extent = extents[i + 1],
                       .input_stride = std::exchange(input[i + 1], 0),
                       .weight_stride = weights[i],
                       .stride = sliding.strides[i],
                       .dilation = sliding.dilations[i],
                       .pads_before = sliding.before[i] != 0,
                       .pads_after = !ProvablyAtMost(Overhang(sliding, taps, extents, i), 0)});
    }
    return sides;
  }

  Nest nest_;
  std::unordered_map<const Value*, View> views_;
  std::unordered_set<const Value*> seen_;
  Values leaves_;
};

}  // namespace

Nest BuildNest(const Region& region) { return NestBuilder(region).Take(); }

}  // namespace sylvite
