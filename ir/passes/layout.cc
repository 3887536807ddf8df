#include "ir/passes/layout.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <unordered_set>

#include "ir/rewrite.h"
#include "ir/strided.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

// The order of the value's Transpose, if that takes [n, spatial..., c] to [n, c, spatial...].
const Ints* ChannelsFirstOrder(const Value* value) {
  const auto* transpose = value->From<Transpose>();
  if (transpose == nullptr || value->rank() < 3) return nullptr;
  Ints expected(value->rank());
  std::iota(expected.begin(), expected.end(), 0);
  std::rotate(expected.begin() + 1, expected.end() - 1, expected.end());
  return transpose->order == expected ? &transpose->order : nullptr;
}

// What `op` becomes when its operands and result are all transposed by `order`, if it commutes.
std::optional<Op> Transposed(const Op& op, const Ints& order) {
  if (IsElementwise(op)) return op;
  const Ints inverse = InverseOrder(order);
  if (const auto* reduce = std::get_if<Reduce>(&op)) {
    return Reduce{reduce->combine, inverse[reduce->axis]};
  }
  if (const auto* concat = std::get_if<Concat>(&op)) return Concat{inverse[concat->axis]};
  if (const auto* gather = std::get_if<Gather>(&op)) return Gather{inverse[gather->axis]};
  if (const auto* pad = std::get_if<Pad>(&op)) {
    return Pad{Permuted(pad->before, order), Permuted(pad->after, order)};
  }
  if (const auto* slice = std::get_if<Slice>(&op)) {
    return Slice{Permuted(slice->starts, order), Permuted(slice->steps, order),
                 Permuted(slice->shape, order)};
  }
  return std::nullopt;
}

const Value* SinkTranspose(Builder& builder, const Op& op, Values inputs, const Ints& order) {
  const Ints inverse = InverseOrder(order);
  const std::optional<Op> moved = Transposed(op, inverse);
  if (!moved) return nullptr;
  for (const Value*& input : inputs) {
    if (input->rank() > 0) input = builder.Emit(Transpose{inverse}, {input});
  }
  return builder.Emit(Transpose{order}, {builder.Emit(*moved, inputs)});
}

// Swaps reshape(transpose(x)) around, if the axes that it merges are neighbours in x too. They may
// lie there in another order, as after a shuffle of channels, and are then put in order first.
const Value* ReshapeBeforeTranspose(Builder& builder, const Shape& shape, const Value* input) {
  const Ints& order = input->From<Transpose>()->order;
  const Value* source = input->operand();
  const Strided view = *ApplyView(Dense(source->shape()), Transpose{order});
  const bool is_free = ApplyView(view, Reshape{shape}).has_value();

  // An axis of extent 1 may go anywhere. It stays first if it is, and else follows its neighbour.
  Ints source_axis(shape.size(), -1), shuffle(source->rank());
  std::iota(shuffle.begin(), shuffle.end(), 0);
  for (const auto& [from, to] : GroupReshapedAxes(input->shape(), shape)) {
    if (from.empty()) return nullptr;
    const Ints merged = Permuted(order, from);
    const auto [first, last] = std::ranges::minmax(merged);
    if (!is_free) {
      if (last - first >= std::ssize(merged)) return nullptr;
      std::ranges::copy(merged, shuffle.begin() + first);
    }
    for (const int64_t axis : to) source_axis[axis] = first;
  }
  for (size_t i = 1; i < shape.size(); ++i) {
    if (source_axis[i] < 0) source_axis[i] = source_axis[i - 1];
  }
  Ints in_memory(shape.size());
  std::iota(in_memory.begin(), in_memory.end(), 0);
  std::ranges::stable_sort(in_memory, {}, [&](int64_t axis) { return source_axis[axis]; });
  const Value* reshaped = builder.Emit(Reshape{Permuted(shape, in_memory)},
                                       {builder.Emit(Transpose{shuffle}, {source})});
  return builder.Emit(Transpose{InverseOrder(in_memory)}, {reshaped});
}

// Whether an operand can be had from before `view` at no cost.
bool CanUndo(const Value* view, const Value* operand) {
  const Node* producer = operand->producer;
  if (producer == nullptr) return false;
  if (producer->As<Constant>() != nullptr) return true;
  const Shape& before = view->operand()->shape();
  if (producer->op == view->producer->op) return operand->operand()->shape() == before;
  if (producer->As<Broadcast>() == nullptr) return false;
  return view->From<Transpose>() != nullptr ||
         ApplyView(*ApplyView(Dense(operand->operand()->shape()), producer->op), Reshape{before});
}

const Value* SinkFreeView(Builder& builder, const Op& op, Values inputs, const Value* view) {
  if (view->From<Transpose>() == nullptr && view->From<Reshape>() == nullptr) return nullptr;
  if (!std::ranges::all_of(inputs, [&](const Value* input) { return CanUndo(view, input); })) {
    return nullptr;
  }
  if (const auto* transpose = view->From<Transpose>()) {
    return SinkTranspose(builder, op, inputs, transpose->order);
  }
  const Reshape undo{view->operand()->shape()};
  for (const Value*& input : inputs) input = builder.Emit(undo, {input});
  return builder.Emit(Reshape{view->shape()}, {builder.Emit(op, inputs)});
}

// The Gathers that enlarge an image which no later layer reads. It is cheaper to give that image
// its final layout while it is small.
std::unordered_set<const Node*> FindLastEnlargements(const Region& region) {
  std::unordered_set<const Node*> found;
  std::unordered_set<const Value*> before_layers;
  for (const auto& node : region.nodes | std::views::reverse) {
    const auto leads_to_layer = [&](const auto& output) {
      return before_layers.contains(output.get());
    };
    if (IsProduct(node->op) || node->As<Window>() != nullptr || !node->regions.empty() ||
        std::ranges::any_of(node->outputs, leads_to_layer)) {
      before_layers.insert(node->inputs.begin(), node->inputs.end());
    } else if (node->As<Gather>() != nullptr && TypicalValue(node->output()->type.count()) / 4 >=
                                                    TypicalValue(node->inputs[0]->type.count())) {
      found.insert(node.get());
    }
  }
  return found;
}

const Value* Sink(Builder& builder, const Node& node, const Values& inputs,
                  const std::unordered_set<const Value*>& held) {
  if (const auto* reshape = node.As<Reshape>()) {
    if (inputs[0]->From<Transpose>() == nullptr) return nullptr;
    return ReshapeBeforeTranspose(builder, reshape->shape, inputs[0]);
  }
  for (const Value* input : inputs) {
    if (const Ints* order = ChannelsFirstOrder(input)) {
      return SinkTranspose(builder, node.op, inputs, *order);
    }
  }
  if (!IsElementwise(node.op)) return nullptr;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (held.contains(node.inputs[i])) continue;
    if (const Value* sunk = SinkFreeView(builder, node.op, inputs, inputs[i])) return sunk;
  }
  return nullptr;
}

}  // namespace

Graph SinkLayoutChanges(const Graph& graph) {
  // With a user that is not elementwise a view stays, and moving past it could split a row group.
  std::unordered_set<const Value*> held;
  const auto holds = [](const Node* user) { return user == nullptr || !IsElementwise(user->op); };
  for (const auto& [value, users] : FindUsers(graph.body)) {
    if (std::ranges::any_of(users, holds)) held.insert(value);
  }
  const std::unordered_set<const Node*> last_enlargements = FindLastEnlargements(graph.body);
  return Rewrite(graph, [&](Builder& builder, const Node& node, const Values& inputs) {
    const Value* sunk =
        last_enlargements.contains(&node) ? nullptr : Sink(builder, node, inputs, held);
    return sunk != nullptr ? std::optional(Values{sunk}) : std::nullopt;
  });
}

}  // namespace sylvite
