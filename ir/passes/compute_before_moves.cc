#include "ir/passes/compute_before_moves.h"

#include <algorithm>
#include <unordered_map>

#include "ir/passes/patterns.h"
#include "ir/rewrite.h"
#include "ir/strided.h"
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

// Each part of a Concat gets a copy of the work, which has to be compiled.
constexpr size_t kMostRepeatedNodes = 256;

// Elementwise nodes that read only a move's result, each other and constants.
struct Chain {
  const Value* moved;
  std::vector<const Node*> nodes;
  // How many of them lead to one value, with no other needed elsewhere.
  size_t closed_length = 0;
  size_t open_uses = 0;
};

// Each constant of a chain in the old graph, and what stands for it.
using Constants = std::vector<std::pair<const Value*, const Value*>>;

// What a constant that meets the result of `move` would be if it met operand `part`. Null if it
// varies in a way that the move does not keep.
const Value* MoveBack(Builder& b, const Value* constant, const Node& move, size_t part) {
  const Shape& shape = move.inputs[part]->shape();
  const Value* base = Unbroadcast(constant);
  if (base->type.count() == 1) return b.BroadcastTo(b.Emit(Reshape{}, {base}), shape);
  if (const auto* transpose = move.As<Transpose>())
    return b.Emit(Transpose{InverseOrder(transpose->order)}, {constant});
  if (move.As<Reshape>() != nullptr) {
    const Dim& channels = base->shape().back();
    const auto times = shape.empty() ? std::nullopt : ExactDiv(shape.back(), channels);
    if (base->type.count() != channels || !times || !times->constant()) return nullptr;
    const Value* rows = b.BroadcastTo(b.Emit(Reshape{{channels}}, {base}), {*times, channels});
    return b.BroadcastTo(b.Emit(Reshape{{shape.back()}}, {rows}), shape);
  }

  Slice kept = {Shape(shape.size(), 0), Shape(shape.size(), 1), base->shape()};
  const auto* slice = move.As<Slice>();
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (base->shape()[axis] == 1) continue;
    if (const auto* concat = move.As<Concat>(); concat != nullptr && concat->axis == axis) {
      for (size_t i = 0; i < part; ++i)
        kept.starts[axis] = kept.starts[axis] + move.inputs[i]->shape()[axis];
      kept.shape[axis] = shape[axis];
    } else if (base->shape()[axis] != shape[axis] ||
               (slice != nullptr && slice->steps[axis] != 1) ||
               (move.As<Gather>() != nullptr && move.As<Gather>()->axis == axis)) {
      return nullptr;
    }
  }
  return b.BroadcastTo(b.Emit(kept, {base}), shape);
}

class Mover {
 public:
  explicit Mover(const Graph& graph) : users_(FindUsers(graph.body)) {
    for (const auto& node : graph.body.nodes) Survey(*node);
    for (auto& [moved, chain] : chains_) {
      chain.nodes.resize(chain.closed_length);
      if (!chain.nodes.empty() && chain.nodes.size() * PartsOf(moved) <= kMostRepeatedNodes)
        by_end_[chain.nodes.back()] = &chain;
    }
  }

  // The value of `node` with its chain done early, or null if it ends none.
  const Value* Replace(Builder& b, const Node& node, const Copies& copy) {
    const auto found = by_end_.find(&node);
    if (found == by_end_.end()) return nullptr;
    Constants constants;
    for (const Node* step : found->second->nodes) {
      for (const Value* input : step->inputs) {
        if (!chain_of_.contains(input)) constants.emplace_back(input, copy(input));
      }
    }
    return Push(b, *found->second, found->second->moved, constants, copy);
  }

 private:
  // Whether work is better done before the move that gives this value.
  bool IsWorthPassing(const Value* value) {
    const Node* move = value->producer;
    if (move == nullptr || move->outputs.size() != 1 || !IsFloat(value->dtype())) return false;
    if (move->As<Concat>() != nullptr) return true;
    if ((!IsView(move->op) && move->As<Gather>() == nullptr) || move->As<Broadcast>() != nullptr)
      return false;
    // The work must join a kernel, and must not grow by much.
    const Value* source = move->inputs[0];
    if (users_[source].size() != 1 || source->producer == nullptr ||
        TypicalValue(source->type.count()) / 5 > TypicalValue(value->type.count()) / 4)
      return false;
    const Op& op = source->producer->op;
    return IsElementwise(op) || IsProduct(op) || source->From<Window>() || IsWorthPassing(source);
  }

  static size_t CountMoved(const Node& move) {
    return move.As<Concat>() != nullptr ? move.inputs.size() : 1;
  }

  size_t PartsOf(const Value* value) {
    size_t parts = 0;
    for (size_t i = 0; i < CountMoved(*value->producer); ++i) {
      const Value* part = value->operand(i);
      parts += users_[part].size() == 1 && IsWorthPassing(part) ? PartsOf(part) : 1;
    }
    return parts;
  }

  void Survey(const Node& node) {
    if (node.outputs.size() != 1) return;
    const Value* value = node.output();
    if (IsWorthPassing(value)) {
      chain_of_[value] = &(chains_[value] = {.moved = value, .open_uses = users_[value].size()});
      return;
    }
    if (!IsElementwise(node.op)) return;
    Chain* chain = nullptr;
    size_t uses = 0;
    for (const Value* input : node.inputs) {
      if (Unbroadcast(input)->From<Constant>() != nullptr) continue;
      const auto own = chain_of_.find(input);
      if (own == chain_of_.end() || (chain != nullptr && chain != own->second)) return;
      chain = own->second;
      ++uses;
    }
    if (chain == nullptr || ByteSize(value->dtype()) > ByteSize(chain->moved->dtype())) return;
    chain_of_[value] = chain;
    chain->nodes.push_back(&node);
    if (chain->open_uses == uses) chain->closed_length = chain->nodes.size();
    chain->open_uses += users_[value].size() - uses;
  }

  // Does the chain's work on `value`, as far before the moves that lead to it as can be.
  const Value* Push(Builder& b, const Chain& chain, const Value* value, const Constants& constants,
                    const Copies& copy) {
    if ((value == chain.moved || users_[value].size() == 1) && IsWorthPassing(value)) {
      if (const Value* moved = PushPast(b, chain, *value->producer, constants, copy)) return moved;
    }
    std::unordered_map<const Value*, const Value*> known(constants.begin(), constants.end());
    const Value* result = known[chain.moved] = copy(value);
    for (const Node* step : chain.nodes) {
      Values inputs;
      for (const Value* input : step->inputs) inputs.push_back(known.at(input));
      result = known[step->output()] = b.Emit(step->op, inputs);
    }
    return result;
  }

  const Value* PushPast(Builder& b, const Chain& chain, const Node& move,
                        const Constants& constants, const Copies& copy) {
    Values inputs;
    for (const Value* input : move.inputs) inputs.push_back(copy(input));
    for (size_t part = 0; part < CountMoved(move); ++part) {
      Constants earlier = constants;
      for (auto& [old, constant] : earlier) {
        constant = MoveBack(b, constant, move, part);
        if (constant == nullptr) return nullptr;
      }
      inputs[part] = Push(b, chain, move.inputs[part], earlier, copy);
    }
    return b.Emit(move.op, inputs);
  }

  Users users_;
  std::unordered_map<const Value*, Chain> chains_;  // By the value that is moved.
  std::unordered_map<const Value*, Chain*> chain_of_;
  std::unordered_map<const Node*, const Chain*> by_end_;
};

}  // namespace

Graph ComputeBeforeMoves(const Graph& graph) {
  Mover mover(graph);
  return RewriteFar(graph,
                    [&](Builder& builder, const Node& node, const Values&, const Copies& copy) {
                      const Value* early = mover.Replace(builder, node, copy);
                      return early != nullptr ? std::optional(Values{early}) : std::nullopt;
                    });
}

}  // namespace sylvite
