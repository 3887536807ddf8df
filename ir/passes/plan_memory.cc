#include "ir/passes/plan_memory.h"

#include <algorithm>
#include <utility>

#include "ir/error.h"

namespace sylvite {
namespace {

// The memory of a value and its aliases. Times count nodes, and both ends are included.
struct Buffer {
  Place place;
  Dim bytes;
  int first = 0;
  int last = 0;
  bool in_workspace = false;

  bool LiveWith(const Buffer& other) const { return first <= other.last && other.first <= last; }
};

// A maximum of sizes, without those that another provably covers.
class Largest {
 public:
  bool Holds(const Dim& size) const { return std::ranges::find(sizes_, size) != sizes_.end(); }
  bool Covers(const Dim& size) const {
    return std::ranges::any_of(sizes_, [&](const Dim& own) { return ProvablyAtMost(size, own); });
  }
  void Add(const Dim& size) {
    if (Holds(size) || Covers(size)) return;
    std::erase_if(sizes_, [&](const Dim& own) { return ProvablyAtMost(own, size); });
    sizes_.push_back(size);
  }
  Dim value() const {
    Dim largest = sizes_.empty() ? Dim(0) : sizes_.front();
    for (size_t i = 1; i < sizes_.size(); ++i) largest = Max(largest, sizes_[i]);
    return largest;
  }

 private:
  std::vector<Dim> sizes_;
};

// Room that buffers of symbolic size take turns in.
struct Slot {
  bool FreeFor(const Buffer& buffer) const {
    return std::ranges::none_of(members, [&](const Buffer* own) { return own->LiveWith(buffer); });
  }
  void Add(Buffer& buffer) {
    size.Add(buffer.bytes);
    members.push_back(&buffer);
  }

  Largest size;
  std::vector<Buffer*> members;
};

// Among the free slots: one of the same size, else one that covers the buffer, else, if slots
// may still grow, any. Later slots are the smaller ones.
Slot* FindSlot(std::vector<Slot>& slots, const Buffer& buffer, bool may_grow) {
  Slot* covering = nullptr;
  Slot* any = nullptr;
  for (Slot& slot : slots) {
    if (!slot.FreeFor(buffer)) continue;
    if (slot.size.Holds(buffer.bytes)) return &slot;
    if (slot.size.Covers(buffer.bytes)) covering = &slot;
    if (any == nullptr) any = &slot;
  }
  return covering != nullptr || !may_grow ? covering : any;
}

// The size at middling extents, which only orders buffers.
int64_t TypicalBytes(const Dim& bytes) {
  constexpr int64_t kTypicalExtent = 64;
  const Dim typical = Substitute(bytes, [&](const Dim::Atom& symbol) {
    return Dim(std::clamp(kTypicalExtent, symbol.range.min, symbol.range.max));
  });
  return typical.constant().value();
}

std::optional<int64_t> UpperBound(const Dim& dim) {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  const auto unbounded = [](const Dim& symbol) { return symbol.range().max >= kMaxDim; };
  if (std::ranges::any_of(symbols, unbounded) || dim.range().max == INT64_MAX) return std::nullopt;
  return dim.range().max;
}

class Planner {
 public:
  explicit Planner(const Graph& graph) : graph_(graph) {}

  MemoryPlan Plan() && {
    const Region& body = graph_.body;
    for (size_t i = 0; i < body.parameters.size(); ++i) {
      Define(*body.parameters[i]).place = {Place::kInput, i};
    }
    FindLifetimes(body);
    for (size_t i = 0; i < body.results.size(); ++i) MakeOutput(i);

    std::vector<Buffer*> fixed, symbolic;
    for (Buffer& buffer : buffers_) {
      if (!buffer.in_workspace || !KnownUpfront(graph_, buffer.bytes)) continue;
      (buffer.bytes.constant() ? fixed : symbolic).push_back(&buffer);
    }
    PlaceFixed(fixed);
    PlaceSymbolic(symbolic);
    plan_.upfront.tensor_bytes = top_;
    PlaceLate(body);
    plan_.upfront.scratch_bytes = upfront_scratch_.value();

    const std::optional<int64_t> tensors = UpperBound(top_);
    const std::optional<int64_t> scratch = UpperBound(all_scratch_.value());
    if (tensors && scratch) {
      plan_.worst_case = {RoundUp(*tensors, kMemoryAlignment), RoundUp(*scratch, kMemoryAlignment)};
    }
    for (const auto& [value, index] : buffer_of_) plan_.places[value] = buffers_[index].place;
    return std::move(plan_);
  }

 private:
  Buffer& BufferOf(const Value* value) { return buffers_[buffer_of_.at(value)]; }

  Buffer& Define(const Value& value) {
    if (value.type.count().range().min > kMaxDim) {
      throw UserError("{}: a tensor of shape {} has more than the {} elements that one can have",
                      value.producer != nullptr ? value.producer->origin : "an input",
                      ToString(value.shape()), kMaxDim);
    }
    buffer_of_[&value] = buffers_.size();
    return buffers_.emplace_back(Buffer{.bytes = value.type.bytes(), .first = now_, .last = now_});
  }

  void FindLifetimes(const Region& region) {
    for (const auto& node : region.nodes) {
      if (!node->regions.empty()) throw InternalError("cannot plan a {}", NameOf(node->op));
      ++now_;
      for (const Value* input : node->inputs) BufferOf(input).last = now_;
      if (node->outputs.empty()) continue;

      if (const Value* operand = AliasedOperand(*node)) {
        Ensure(node->As<Reshape>() != nullptr || BufferOf(operand).in_workspace,
               "a call would write over an input or a constant");
        const size_t index = buffer_of_.at(operand);
        buffer_of_[node->output()] = index;
      } else if (const auto* constant = node->As<Constant>()) {
        Define(*node->output()).place = {.kind = Place::kWeights, .offset = AddWeight(*constant)};
      } else {
        Define(*node->output()).in_workspace = true;
      }
    }
  }

  int64_t AddWeight(const Constant& constant) {
    const int64_t offset = *RoundUp(plan_.weight_bytes, kMemoryAlignment).constant();
    plan_.weights.push_back({offset, constant.value});
    plan_.weight_bytes = offset + std::ssize(constant.value.bytes());
    return offset;
  }

  void MakeOutput(size_t port) {
    Buffer& buffer = BufferOf(graph_.body.results[port]);
    Ensure(buffer.place.kind == Place::kWorkspace, "an output has no memory of its own");
    buffer.place = {Place::kOutput, port};
    buffer.last = now_ + 1;
    buffer.in_workspace = !graph_.outputs[port].shape.has_value();
  }

  // Largest first, each into the lowest gap among those that are live with it.
  void PlaceFixed(const std::vector<Buffer*>& buffers) {
    struct Block {
      Buffer* buffer;
      int64_t bytes;
      int64_t offset = 0;
    };
    std::vector<Block> blocks;
    for (Buffer* buffer : buffers) {
      blocks.push_back({buffer, *RoundUp(buffer->bytes, kMemoryAlignment).constant()});
    }
    std::ranges::stable_sort(blocks, std::greater(), &Block::bytes);

    std::vector<Block> placed;  // By offset.
    for (Block block : blocks) {
      for (const Block& other : placed) {
        if (!other.buffer->LiveWith(*block.buffer)) continue;
        if (block.offset + block.bytes <= other.offset) break;
        block.offset = std::max(block.offset, other.offset + other.bytes);
      }
      placed.insert(std::ranges::upper_bound(placed, block.offset, {}, &Block::offset), block);
      block.buffer->place.offset = block.offset;
      top_ = Max(top_, block.offset + block.bytes);
    }
  }

  // Whole slots, rather than gaps, keep the offsets short expressions.
  void PlaceSymbolic(const std::vector<Buffer*>& buffers) {
    std::vector<std::pair<int64_t, Buffer*>> by_size;
    for (Buffer* buffer : buffers) by_size.emplace_back(TypicalBytes(buffer->bytes), buffer);
    std::ranges::stable_sort(by_size, std::greater(), &std::pair<int64_t, Buffer*>::first);

    std::vector<Slot> slots;
    for (const auto& [typical_bytes, buffer] : by_size) {
      Slot* slot = FindSlot(slots, *buffer, /*may_grow=*/true);
      (slot != nullptr ? *slot : slots.emplace_back()).Add(*buffer);
    }
    for (const Slot& slot : slots) {
      for (Buffer* member : slot.members) member->place.offset = top_;
      top_ = top_ + RoundUp(slot.size.value(), kMemoryAlignment);
    }
  }

  // Places what data sizes as it is met, and finds scratch for each call above all that is placed.
  void PlaceLate(const Region& region) {
    for (const auto& node : region.nodes) {
      if (node->outputs.empty()) continue;
      Buffer& buffer = BufferOf(node->output());
      const bool late = AliasedOperand(*node) == nullptr && buffer.in_workspace &&
                        !KnownUpfront(graph_, buffer.bytes);
      if (late) PlaceLate(buffer);

      const auto* call = node->As<Call>();
      const Dim scratch = call != nullptr ? call->scratch_bytes : Dim(0);
      all_scratch_.Add(scratch);
      if (late || (scratch != 0 && !(late_slots_.empty() && KnownUpfront(graph_, scratch)))) {
        plan_.demands[node.get()] = {top_, scratch};
      } else {
        upfront_scratch_.Add(scratch);
      }
    }
  }

  void PlaceLate(Buffer& buffer) {
    if (Slot* slot = FindSlot(late_slots_, buffer, /*may_grow=*/false)) {
      buffer.place.offset = slot->members.front()->place.offset;
      slot->Add(buffer);
      return;
    }
    buffer.place.offset = top_;
    top_ = top_ + RoundUp(buffer.bytes, kMemoryAlignment);
    late_slots_.emplace_back().Add(buffer);
  }

  const Graph& graph_;
  MemoryPlan plan_;
  std::vector<Buffer> buffers_;
  std::unordered_map<const Value*, size_t> buffer_of_;
  int now_ = 0;
  Dim top_;  // The end of all that is placed in the workspace so far.
  std::vector<Slot> late_slots_;
  Largest upfront_scratch_, all_scratch_;
};

}  // namespace

const Demand& MemoryPlan::DemandOf(const Node& node) const {
  const auto found = demands.find(&node);
  return found == demands.end() ? upfront : found->second;
}

const Value* AliasedOperand(const Node& node) {
  const auto* call = node.As<Call>();
  const bool aliases = node.As<Reshape>() != nullptr || (call != nullptr && call->in_place);
  return aliases ? node.inputs.front() : nullptr;
}

bool KnownUpfront(const Graph& graph, const Dim& dim) {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  return std::ranges::all_of(symbols, [&](const Dim& symbol) {
    return std::ranges::any_of(graph.inputs, [&](const Port& port) {
      return port.shape && std::ranges::find(*port.shape, symbol) != port.shape->end();
    });
  });
}

MemoryPlan PlanMemory(const Graph& graph) { return Planner(graph).Plan(); }

}  // namespace sylvite
