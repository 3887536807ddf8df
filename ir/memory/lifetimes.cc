#include "ir/memory/lifetimes.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/memory/upper_bounds.h"
#include "support/error.h"

namespace sylvite {
namespace {

struct Span {
  int first;
  int last;
};

std::optional<Dim> RoomFor(const Type& type, const UpperBounds& bounds) {
  Shape factors = type.shape;
  factors.emplace_back(ByteSize(type.dtype));
  return bounds.RoomFor(factors);
}

class Finder {
 public:
  explicit Finder(const Graph& graph) : graph_(graph) {}

  Lifetimes Find(int64_t most_spare_bytes) && {
    const Region& body = graph_.body;
    Number(body);
    UpperBounds bounds(graph_, most_spare_bytes);
    path_.push_back({&body, nullptr});
    for (const auto& parameter : body.parameters) Define(*parameter, 0, std::nullopt);
    Walk(body, bounds);
    // The call can fail up to its end, and then undoes what it has written over a state.
    for (const auto& node : body.nodes) {
      if (const auto* routine = node->As<Routine>(); routine && routine->name == kUndoableScatter)
        Use(node->outputs[1].get(), regions_.at(&body).last);
    }
    FindExclusive();
    return std::move(found_);
  }

 private:
  // A region that is being walked, and the node that it belongs to.
  struct Level {
    const Region* region;
    const Node* owner;
  };

  // A region's parameters are written at its first time, and its results are read at its last.
  void Number(const Region& region) {
    const int first = clock_++;
    for (const auto& node : region.nodes) {
      const int start = clock_++;
      for (const Region& inner : node->regions) {
        Number(inner);
        ++clock_;
      }
      nodes_[node.get()] = {start, clock_ - 1};
      found_.node_ending_at[clock_ - 1] = node.get();
    }
    regions_[&region] = {first, clock_++};
  }

  void FindExclusive() {
    std::vector<std::vector<size_t>> sources(found_.buffers.size());
    for (const Crossing& crossing : found_.crossings) {
      for (const auto& [source, to] : crossing.arrivals)
        sources[to].push_back(found_.buffer_of.at(source));
    }
    std::vector<size_t> pending;
    for (size_t i = 0; i < sources.size(); ++i) {
      const Buffer& buffer = found_.buffers[i];
      if (buffer.carried_in) sources[i].push_back(*buffer.carried_in);
      if (buffer.value->From<Reserve>() != nullptr)
        sources[i].push_back(found_.buffer_of.at(buffer.value->operand()));
      if (buffer.written_in_place) pending.push_back(i);
    }
    while (!pending.empty()) {
      const size_t buffer = pending.back();
      pending.pop_back();
      if (std::exchange(found_.buffers[buffer].is_exclusive, true)) continue;
      pending.insert(pending.end(), sources[buffer].begin(), sources[buffer].end());
    }
  }

  Buffer& BufferOf(const Value* value) { return found_.buffers[found_.buffer_of.at(value)]; }

  Buffer& Define(const Value& value, int time, std::optional<Dim> room) {
    if (value.type.count().range().min > kMaxDim) {
      throw UserError("{}: a tensor of shape {} has more than the {} elements that one can have",
                      value.producer != nullptr ? value.producer->origin : "an input",
                      ToString(value.shape()), kMaxDim);
    }
    found_.buffer_of[&value] = found_.buffers.size();
    Buffer& buffer = found_.buffers.emplace_back(Buffer{.value = &value,
                                                        .room = std::move(room),
                                                        .depth = path_.size() - 1,
                                                        .born = time,
                                                        .dies = time});
    buffer.live.Add(time, time);
    return buffer;
  }

  // The value is live along the way from its definition, and all through a loop on that way.
  void Use(const Value* value, int time) {
    Buffer& buffer = BufferOf(value);
    const size_t inner = buffer.depth + 1;
    buffer.dies =
        std::max(buffer.dies, inner < path_.size() ? nodes_.at(path_[inner].owner).last : time);
    int from = buffer.born;
    for (const Level& level : std::span(path_).subspan(inner)) {
      const Span owner = nodes_.at(level.owner);
      if (level.owner->As<Loop>() != nullptr) return buffer.live.Add(from, owner.last);
      buffer.live.Add(from, owner.first);
      from = regions_.at(level.region).first;
    }
    buffer.live.Add(from, time);
  }

  void Walk(const Region& region, UpperBounds& bounds) {
    for (const auto& node : region.nodes) {
      const Span span = nodes_.at(node.get());
      for (const Value* input : node->inputs) Use(input, span.first);
      if (node->As<If>() != nullptr) {
        WalkIf(*node, bounds);
      } else if (const auto* loop = node->As<Loop>()) {
        WalkLoop(*loop, *node, bounds);
      } else {
        Ensure(node->regions.empty(), "a kernel is not scheduled");
        WalkPlain(*node, span.first, bounds);
      }
    }
    for (const Value* result : region.results) Use(result, regions_.at(&region).last);
  }

  void WalkPlain(const Node& node, int time, UpperBounds& bounds) {
    if (const auto* to_dim = node.As<ToDim>()) bounds.Define(to_dim->symbol);
    if (const auto* reserve = node.As<Reserve>()) bounds.Define(reserve->capacity);
    const auto* call = node.As<Call>();
    if (call != nullptr && call->scratch_bytes != 0) {
      found_.scratch.emplace_back(&node, bounds.RoomFor({call->scratch_bytes}));
    }
    const Value* operand = AliasedOperand(node);
    if (operand != nullptr) {
      BufferOf(operand).written_in_place |= node.As<Reshape>() == nullptr;
      Alias(*node.output(), operand);
    }
    for (const auto& output : std::span(node.outputs).subspan(operand != nullptr ? 1 : 0))
      Define(*output, time, RoomFor(output->type, bounds));
  }

  void Alias(const Value& value, const Value* original) {
    const size_t index = found_.buffer_of.at(original);
    found_.buffer_of[&value] = index;
  }

  void WalkIf(const Node& node, UpperBounds& bounds) {
    const Span span = nodes_.at(&node);
    Buffer& condition = BufferOf(node.inputs[0]);
    if (condition.dies == span.first) condition.dies = span.last;

    std::vector<UpperBounds> arms(2, bounds.ForInnerRegion());
    std::vector<Crossing> exits;
    for (size_t arm = 0; arm < 2; ++arm) {
      const Region& region = node.regions[arm];
      path_.push_back({&region, &node});
      Walk(region, arms[arm]);
      path_.pop_back();
      exits.push_back({&node, &region, regions_.at(&region).last, span.last, {}});
    }

    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const Value& result = *node.outputs[i];
      const Value* first = node.regions[0].results[i];
      const Value* second = node.regions[1].results[i];
      for (int axis = 0; axis < result.rank(); ++axis) {
        if (!bounds.IsNew(result.shape()[axis])) continue;
        const auto a = arms[0].Of(first->shape()[axis]), b = arms[1].Of(second->shape()[axis]);
        bounds.Define(result.shape()[axis], a && b ? std::optional(Max(*a, *b)) : std::nullopt);
      }
      if (found_.buffer_of.at(first) == found_.buffer_of.at(second)) {
        Alias(result, first);
        continue;
      }
      const auto a = RoomFor(first->type, arms[0]), b = RoomFor(second->type, arms[1]);
      Buffer& buffer = Define(result, span.last,
                              a && b ? std::optional(Max(*a, *b)) : RoomFor(result.type, bounds));
      buffer.live.Add(exits[0].time + 1, exits[0].time + 1);
      exits[0].arrivals.emplace_back(first, found_.buffer_of.at(&result));
      exits[1].arrivals.emplace_back(second, found_.buffer_of.at(&result));
    }
    found_.crossings.insert(found_.crossings.end(), exits.begin(), exits.end());
  }

  void WalkLoop(const Loop& loop, const Node& node, UpperBounds& bounds) {
    const Region& body = node.regions[0];
    const Span span = regions_.at(&body);
    std::optional<Dim> most_trips = bounds.Of(loop.max_trips);
    if (most_trips) most_trips = Max(*most_trips, 0);
    if (most_trips && most_trips->range().min >= kMaxDim) most_trips.reset();

    // A parameter's memory also holds the value that the last trip leaves.
    bounds.Define(loop.trips, most_trips);
    UpperBounds carried = bounds.ForInnerRegion();
    carried.Define(loop.trip, most_trips ? std::optional(Max(*most_trips - 1, 0)) : std::nullopt);
    std::vector<Type> last_types;
    path_.push_back({&body, &node});
    for (const auto& parameter : body.parameters) {
      Type& last = last_types.emplace_back(parameter->type);
      for (Dim& extent : last.shape) {
        if (carried.IsNew(extent)) carried.Define(extent);
        extent = AtTrip(extent, loop, loop.trips);
      }
      Define(*parameter, span.first, RoomFor(last, carried));
    }
    UpperBounds inner = carried;
    Walk(body, inner);
    path_.pop_back();

    Crossing entry = {&node, nullptr, span.first - 1, span.last + 1, {}};
    Crossing repeat = {&node, &body, span.last, span.last + 1, {}};
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      const size_t parameter = found_.buffer_of.at(body.parameters[i].get());
      if (found_.buffers[parameter].dies == span.first) found_.buffers[parameter].dies = span.last;
      entry.arrivals.emplace_back(node.inputs[i + 1], parameter);
      repeat.arrivals.emplace_back(body.results[i + 1], parameter);

      const Value& result = *node.outputs[i];
      for (int axis = 0; axis < result.rank(); ++axis) {
        if (!bounds.IsNew(result.shape()[axis])) continue;
        bounds.Define(result.shape()[axis], carried.Of(last_types[i].shape[axis]));
      }
      Define(result, span.last + 1, found_.buffers[parameter].room).carried_in = parameter;
    }
    found_.crossings.push_back(std::move(repeat));
    found_.crossings.push_back(std::move(entry));
  }

  const Graph& graph_;
  Lifetimes found_;
  int clock_ = 0;
  std::unordered_map<const Node*, Span> nodes_;
  std::unordered_map<const Region*, Span> regions_;
  std::vector<Level> path_;
};

}  // namespace

const Value* AliasedOperand(const Node& node) {
  const auto* call = node.As<Call>();
  const auto* routine = node.As<Routine>();
  const bool aliases = node.As<Reshape>() != nullptr || (call != nullptr && call->in_place) ||
                       (routine != nullptr && routine->in_place);
  return aliases ? node.inputs.front() : nullptr;
}

Lifetimes FindLifetimes(const Graph& graph, int64_t most_spare_bytes) {
  return Finder(graph).Find(most_spare_bytes);
}

}  // namespace sylvite
