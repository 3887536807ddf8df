#include "ir/memory/plan_memory.h"

#include <algorithm>
#include <map>
#include <set>
#include <string_view>
#include <utility>

#include "ir/memory/lifetimes.h"
#include "ir/memory/parallel_loops.h"
#include "ir/memory/upper_bounds.h"
#include "support/error.h"

namespace sylvite {
namespace {

std::optional<int64_t> WorstCase(const Dim& dim) {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  const auto unbounded = [](const Dim& symbol) { return symbol.range().max >= kMaxDim; };
  if (std::ranges::any_of(symbols, unbounded) || dim.range().max == INT64_MAX) return std::nullopt;
  return dim.range().max;
}

// Memory that buffers take turns in, so that passing a value from one to another is free.
struct Home {
  Place place;
  Piece piece;
  std::vector<size_t> buffers;  // Empty once it has joined another.
};

// A Move, before homes have offsets.
struct Transfer {
  Move::Kind kind;
  size_t from, to;
  Type type;
};

class Planner {
 public:
  Planner(const Graph& graph, const std::vector<Weight>& earlier, const Frugality& frugality)
      : graph_(graph),
        frugality_(frugality),
        lifetimes_(FindLifetimes(graph, frugality.most_spare_bytes)) {
    for (const Weight& weight : earlier) AddWeight(weight.value);
  }

  MemoryPlan Plan() && {
    plan_.most_spare_bytes = frugality_.most_spare_bytes;
    MakeHomes(FindInArena());
    for (const Crossing& crossing : lifetimes_.crossings) Coalesce(crossing);
    for (size_t port = 0; port < graph_.body.results.size(); ++port) PlaceOutput(port);
    std::vector<std::vector<Transfer>> transfers;
    for (const Crossing& crossing : lifetimes_.crossings) transfers.push_back(Order(crossing));
    ForEachNode(graph_.body, [&](const Node& node) {
      if (!frugality_.saves_memory && !frugality_.has_one_thread && HasIndependentTrips(node))
        PlaceInScratch(node);
      if (const auto* call = node.As<Call>(); call != nullptr && call->lead) LetFollow(node, *call);
    });
    PlaceHomes();
    PlaceScratch();

    for (const auto& [value, buffer] : lifetimes_.buffer_of) {
      plan_.places[value] = homes_[home_of_[buffer]].place;
    }
    RecordReleases();
    for (size_t i = 0; i < transfers.size(); ++i) RecordEdge(lifetimes_.crossings[i], transfers[i]);

    const std::optional<int64_t> tensors = WorstCase(plan_.upfront.tensor_bytes);
    const std::optional<int64_t> scratch = WorstCase(plan_.upfront.scratch_bytes);
    if (tensors && scratch && !plan_.uses_arena()) {
      plan_.worst_case = {RoundUp(*tensors, kMemoryAlignment), RoundUp(*scratch, kMemoryAlignment)};
    }
    return std::move(plan_);
  }

 private:
  size_t BufferOf(const Value* value) const { return lifetimes_.buffer_of.at(value); }
  Home& HomeOf(size_t buffer) { return homes_[home_of_[buffer]]; }
  bool IsInArena(size_t buffer) { return HomeOf(buffer).place.kind == Place::kArena; }

  bool IsState(const Place& place) const {
    return place.kind == Place::kInput && !graph_.inputs[place.index].next_state.empty();
  }

  // What a Reserve makes stays in the arena wherever it is passed, lest each trip copy it.
  std::vector<bool> FindInArena() const {
    const std::vector<Buffer>& buffers = lifetimes_.buffers;
    std::vector<std::vector<size_t>> passed_to(buffers.size());
    for (const Crossing& crossing : lifetimes_.crossings) {
      for (const auto& [source, to] : crossing.arrivals) passed_to[BufferOf(source)].push_back(to);
    }
    std::vector<size_t> pending;
    for (size_t i = 0; i < buffers.size(); ++i) {
      if (const auto& parameter = buffers[i].carried_in) passed_to[*parameter].push_back(i);
      if (buffers[i].value->From<Reserve>() != nullptr) pending.push_back(i);
    }
    std::vector<bool> in_arena(buffers.size());
    while (!pending.empty()) {
      const size_t buffer = pending.back();
      pending.pop_back();
      if (in_arena[buffer]) continue;
      in_arena[buffer] = true;
      pending.insert(pending.end(), passed_to[buffer].begin(), passed_to[buffer].end());
    }
    for (size_t i = 0; i < buffers.size(); ++i) in_arena[i] = in_arena[i] || !buffers[i].room;
    return in_arena;
  }

  void MakeHomes(const std::vector<bool>& in_arena) {
    for (size_t i = 0; i < lifetimes_.buffers.size(); ++i) {
      const Buffer& buffer = lifetimes_.buffers[i];
      home_of_.push_back(i);
      homes_.push_back({{}, {buffer.room.value_or(0), buffer.live, 0}, {i}});
      Place& place = homes_.back().place;
      if (i < graph_.body.parameters.size()) {
        place = {Place::kInput, i};
      } else if (const auto* constant = buffer.value->From<Constant>()) {
        place = {.kind = Place::kWeights, .offset = AddWeight(constant->value)};
      } else if (buffer.carried_in) {
        Join(*buffer.carried_in, i);
      } else if (in_arena[i]) {
        place = {Place::kArena, plan_.handles++};
      }
      Ensure(!buffer.written_in_place || place.kind == Place::kWorkspace || IsInArena(i) ||
                 IsState(place),
             "a call would write over an input or a constant");
    }
  }

  int64_t AddWeight(const Tensor& value) {
    const int64_t offset = RoundUp(plan_.weight_bytes, kMemoryAlignment).constant().value();
    const std::string_view bytes(value.data<char>(), value.bytes().size());
    if (const auto [known, is_new] = weight_offsets_.emplace(bytes, offset); !is_new) {
      return known->second;
    }
    plan_.weights.push_back({offset, value});
    plan_.weight_bytes = offset + std::ssize(bytes);
    return offset;
  }

  void Join(size_t buffer, size_t other) {
    Home& home = HomeOf(buffer);
    Home& joining = HomeOf(other);
    home.piece.bytes = Max(home.piece.bytes, joining.piece.bytes);
    home.piece.live.Add(joining.piece.live);
    for (const size_t member : std::exchange(joining.buffers, {})) {
      home.buffers.push_back(member);
      home_of_[member] = home_of_[buffer];
    }
  }

  // Has a source made where it is going, if the two are never live at once.
  void Coalesce(const Crossing& crossing) {
    for (const auto& [source, destination] : crossing.arrivals) {
      const Home& from = HomeOf(BufferOf(source));
      const Home& to = HomeOf(destination);
      if (from.place.kind == Place::kWorkspace && to.place.kind == Place::kWorkspace &&
          !from.piece.live.Overlaps(to.piece.live)) {
        Join(destination, BufferOf(source));
      }
    }
  }

  // A result is made in the caller's memory if all that shares its home is known to fit there.
  void PlaceOutput(size_t port) {
    const Value* result = graph_.body.results[port];
    const std::optional<Shape>& declared = graph_.outputs[port].shape;
    Home& home = HomeOf(BufferOf(result));
    Ensure(home.place.kind == Place::kWorkspace || home.place.kind == Place::kArena || declared ||
               IsState(home.place),
           "an output has no memory of its own");
    if (home.place.kind != Place::kWorkspace) return;
    const bool fits = home.buffers.size() == 1 &&
                      lifetimes_.buffers[home.buffers[0]].value->producer->regions.empty();
    if (fits || (declared && home.piece.bytes == Type{result->dtype(), *declared}.bytes() &&
                 home.piece.bytes == result->type.bytes())) {
      home.place = {Place::kOutput, port};
    }
  }

  // Orders a crossing's moves so that none overwrites what a later one reads.
  std::vector<Transfer> Order(const Crossing& crossing) {
    std::vector<Transfer> ordered, pending;
    for (const auto& [source, destination] : crossing.arrivals) {
      const size_t from = home_of_[BufferOf(source)], to = home_of_[destination];
      if (IsInArena(destination)) {
        ordered.push_back({WayIntoArena(crossing, source, destination), from, to, source->type});
      } else if (from != to) {
        pending.push_back({Move::kCopy, from, to, source->type});
        homes_[to].piece.live.Add(crossing.time, crossing.time);
      }
    }
    while (!pending.empty()) {
      const auto free = std::ranges::find_if(pending, [&](const Transfer& transfer) {
        return std::ranges::find(pending, transfer.to, &Transfer::from) == pending.end();
      });
      if (free != pending.end()) {
        ordered.push_back(*free);
        pending.erase(free);
        continue;
      }
      // Only cycles are left. One source steps aside.
      Transfer& transfer = pending.front();
      Home aside = {.piece = {.bytes = homes_[transfer.from].piece.bytes}, .buffers = {SIZE_MAX}};
      aside.piece.live.Add(crossing.time, crossing.time);
      ordered.push_back({Move::kCopy, transfer.from, homes_.size(), transfer.type});
      transfer.from = homes_.size();
      homes_.push_back(std::move(aside));
    }
    return ordered;
  }

  Move::Kind WayIntoArena(const Crossing& crossing, const Value* source, size_t destination) {
    const size_t buffer = BufferOf(source);
    if (!IsInArena(buffer)) return Move::kCopy;
    const auto readers = std::ranges::count_if(
        crossing.arrivals, [&](const auto& arrival) { return BufferOf(arrival.first) == buffer; });
    if (readers == 1 && lifetimes_.buffers[buffer].dies == crossing.time) {
      handed_over_.insert(buffer);
      return Move::kHandOver;
    }
    LiveRange end;
    end.Add(crossing.end, crossing.end);
    const Buffer& from = lifetimes_.buffers[buffer];
    const bool has_other_reader = readers > 1 || from.live.Overlaps(end);
    const bool is_written = from.is_exclusive || lifetimes_.buffers[destination].is_exclusive;
    return has_other_reader && is_written ? Move::kCopy : Move::kShare;
  }

  // Makes the loop parallel, if all that its trips need can be planned.
  void PlaceInScratch(const Node& loop) {
    std::vector<Home*> homes;
    Largest scratch;
    for (const auto& node : loop.regions[0].nodes) {
      using Entry = decltype(lifetimes_.scratch)::value_type;
      const auto own = std::ranges::find(lifetimes_.scratch, node.get(), &Entry::first);
      if (own != lifetimes_.scratch.end()) {
        if (!own->second) return;
        scratch.Add(RoundUp(*own->second, kMemoryAlignment));
      }
      if (node->As<Constant>() != nullptr || AliasedOperand(*node) != nullptr) continue;
      homes.push_back(&HomeOf(BufferOf(node->output())));
      if (homes.back()->place.kind != Place::kWorkspace) return;
    }
    std::vector<Piece*> pieces;
    for (Home* home : homes) pieces.push_back(&home->piece);
    plan_.parallel_loops[&loop] = {RoundUp(Pack(pieces), kMemoryAlignment), scratch.value()};
    for (Home* home : homes) home->place = {.kind = Place::kScratch, .offset = home->piece.offset};
  }

  // The two must be live together only during the call, and it must read the operand in no other
  // way.
  void LetFollow(const Node& node, const Call& call) {
    const Home& operand = HomeOf(BufferOf(node.inputs[call.follows.value().offset()]));
    Home& result = HomeOf(BufferOf(node.output()));
    const auto is_operand = [&](const Value* input) {
      return &HomeOf(BufferOf(input)) == &operand;
    };
    const int time = lifetimes_.buffers[BufferOf(node.output())].born;
    if (operand.piece.live.ends().second != time || result.piece.live.ends().first != time ||
        std::ranges::count_if(node.inputs, is_operand) != 1)
      return;
    result.piece.follows = &operand.piece;
    result.piece.lead = call.lead.value().offset();
  }

  // Each input takes the static tensors that fit it once it has been read, and that it is aligned
  // for.
  void PlaceInInputs() {
    for (size_t port = 0; port < graph_.body.parameters.size(); ++port) {
      const Type& type = graph_.body.parameters[port]->type;
      const auto is_aligned = [&](size_t buffer) {
        return buffer < lifetimes_.buffers.size() &&
               ByteSize(lifetimes_.buffers[buffer].value->dtype()) <= ByteSize(type.dtype);
      };
      if (!type.bytes().constant() || IsState(HomeOf(port).place) ||
          graph_.inputs[port].role != Port::Role::kTensor)
        continue;
      std::map<const Piece*, Home*> homes;
      std::vector<Piece*> pieces;
      for (Home& home : homes_) {
        if (home.buffers.empty() || home.place.kind != Place::kWorkspace ||
            !home.piece.bytes.constant() ||
            home.piece.live.ends().first <= HomeOf(port).piece.live.ends().second ||
            !std::ranges::all_of(home.buffers, is_aligned))
          continue;
        homes[pieces.emplace_back(&home.piece)] = &home;
      }
      for (const Piece* piece : PackInto(type.bytes().offset(), pieces))
        homes.at(piece)->place = {Place::kInput, port, piece->offset};
    }
  }

  void PlaceHomes() {
    // With an arena, a call may fail for want of room, and be made again with the same inputs.
    const auto lacks_room = [](const auto& scratch) { return !scratch.second; };
    if (frugality_.reuses_inputs && plan_.handles == 0 &&
        std::ranges::none_of(lifetimes_.scratch, lacks_room))
      PlaceInInputs();
    const auto needs_room = [&](const Home& home) {
      const Place& place = home.place;
      return !home.buffers.empty() &&
             (place.kind == Place::kWorkspace ||
              (place.kind == Place::kOutput && !graph_.outputs[place.index].shape));
    };
    std::vector<Piece*> pieces;
    for (Home& home : homes_) {
      if (needs_room(home)) pieces.push_back(&home.piece);
    }
    std::unordered_map<const Node*, Piece> scratch;
    for (const auto& [time, node] :
         std::map(lifetimes_.node_ending_at.begin(), lifetimes_.node_ending_at.end())) {
      const auto* call = node->As<Call>();
      if (!frugality_.has_one_thread || call == nullptr ||
          call->scratch_bytes.constant().value_or(0) == 0)
        continue;
      pieces.push_back(&(scratch[node] = {call->scratch_bytes}));
      pieces.back()->live.Add(time, time);
    }
    plan_.upfront.tensor_bytes = Pack(pieces);
    for (Home& home : homes_) {
      if (needs_room(home)) home.place.offset = home.piece.offset;
    }
    for (const auto& [node, piece] : scratch) plan_.own_scratch[node] = piece.offset;
  }

  void PlaceScratch() {
    Largest largest;
    for (const auto& [node, room] : lifetimes_.scratch) {
      if (plan_.own_scratch.contains(node)) continue;
      if (!room) {
        plan_.arena_scratch.insert(node);
      } else {
        const bool is_exact = *room == node->As<Call>()->scratch_bytes;
        largest.Add(is_exact ? *room : RoundUp(*room, kMemoryAlignment));
      }
    }
    // They go in the graph's order, so that the formula is the same in every run.
    ForEachNode(graph_.body, [&](const Node& node) {
      if (const auto loop = plan_.parallel_loops.find(&node); loop != plan_.parallel_loops.end())
        largest.Add(loop->second.tensor_bytes + loop->second.scratch_bytes);
    });
    plan_.upfront.scratch_bytes = largest.value();
  }

  void RecordReleases() {
    for (size_t i = 0; i < lifetimes_.buffers.size(); ++i) {
      if (!IsInArena(i) || handed_over_.contains(i)) continue;
      const int time = lifetimes_.buffers[i].dies;
      const auto node = lifetimes_.node_ending_at.find(time);
      (node != lifetimes_.node_ending_at.end() ? plan_.releases[node->second] : dying_at_[time])
          .push_back(HomeOf(i).place.index);
    }
  }

  void RecordEdge(const Crossing& crossing, const std::vector<Transfer>& transfers) {
    Edge& edge = crossing.region != nullptr ? plan_.region_exits[crossing.region]
                                            : plan_.loop_entries[crossing.node];
    for (const auto& [kind, from, to, type] : transfers) {
      edge.moves.push_back({kind, homes_[from].place, homes_[to].place, type});
    }
    edge.releases = dying_at_[crossing.time];
  }

  const Graph& graph_;
  const Frugality frugality_;
  const Lifetimes lifetimes_;
  MemoryPlan plan_;
  std::map<std::string_view, int64_t> weight_offsets_;
  std::vector<Home> homes_;
  std::vector<size_t> home_of_;                  // By buffer.
  std::set<size_t> handed_over_;                 // Buffers.
  std::map<int, std::vector<size_t>> dying_at_;  // Handles, by the time of a crossing.
};

}  // namespace

MemoryPlan PlanMemory(const Graph& graph, const std::vector<Weight>& earlier,
                      const Frugality& frugality) {
  return Planner(graph, earlier, frugality).Plan();
}

}  // namespace sylvite
