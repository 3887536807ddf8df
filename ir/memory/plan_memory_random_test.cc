// Carries out the plans of random nested graphs in the abstract. Each tensor is a token, a write
// destroys what it overlaps, and every read must find the token that the graph says it should.

#include <algorithm>
#include <format>
#include <map>
#include <random>
#include <span>
#include <string>

#include "gtest/gtest.h"
#include "ir/memory/lifetimes.h"
#include "ir/memory/plan_memory.h"

namespace sylvite {
namespace {

constexpr int64_t kLongest = 300;

Type Bytes(const Dim& count) { return {DType::kU8, {count}}; }

class Generator {
 public:
  Generator(std::mt19937& random, bool bounded) : random_(random), bounded_(bounded) {}

  Graph Make() {
    Graph graph;
    const Dim n = Dim::Symbol("n", {0, kLongest});
    for (const Type& type : {Bytes(n), Type{DType::kBool, {}}, Type{DType::kI64, {}}}) {
      graph.inputs.push_back({"x", type.shape});
      graph.body.AddParameter(type);
    }
    flag_ = graph.body.parameters[1].get();
    Scope scope = {{graph.body.parameters[0].get()}, {64, 64, 200, n, n}};
    const Dim late = NewExtent();
    graph.body.Append(ToDim{late}, {graph.body.parameters[2].get()});
    scope.extents.push_back(late);
    Fill(graph.body, scope, 0);
    for (const Value* value : scope.values) {
      if (value->producer == nullptr || value->producer->regions.empty() || Below(3) != 0) continue;
      graph.outputs.push_back({"y", Bytes(value->shape()[0].constant().value_or(1)).shape});
      graph.body.results.push_back(value);
    }
    return graph;
  }

 private:
  struct Scope {
    Values values;
    std::vector<Dim> extents;
  };

  size_t Below(size_t count) { return random_() % count; }
  // Recent ones are likelier, so that lives are short enough for memory to be shared.
  const Value* Pick(const Scope& scope) {
    const size_t count = scope.values.size();
    return scope.values[count - 1 - Below(Below(2) == 0 ? count : std::min<size_t>(count, 3))];
  }
  Dim NewSymbol(int64_t max) { return Dim::Symbol(std::format("s{}", symbols_++), {0, max}); }
  Dim NewExtent() { return NewSymbol(bounded_ || Below(2) == 0 ? kLongest : kMaxDim); }

  static const Value* AddCall(Region& region, const Values& inputs, const Type& type,
                              const Dim& scratch, bool in_place) {
    return region.Append(Call{"k", type, in_place, {}, scratch, 1}, inputs).output();
  }

  // A value that can arrive where `type` is declared.
  const Value* Arriving(Region& region, const Scope& scope, const Type& type, bool any_extent) {
    for (int attempt = 0; attempt < 8; ++attempt) {
      if (const Value* value = Pick(scope); any_extent || value->type == type) return value;
    }
    return AddCall(region, {Pick(scope)}, type, 0, false);
  }

  void Fill(Region& region, Scope& scope, int depth) {
    for (size_t nodes = depth == 0 ? 12 : Below(5); nodes > 0; --nodes) {
      const Type type = Bytes(scope.extents[Below(scope.extents.size())]);
      const Dim scratch = Below(3) == 0 ? 64 * scope.extents[Below(scope.extents.size())] : 0;
      const size_t kind = Below(depth < 3 ? 7 : 4);
      if (kind == 0) {
        const Value* blank = region.Append(Uninitialized{type}, {}).output();
        scope.values.push_back(AddCall(region, {blank, Pick(scope)}, type, scratch, true));
      } else if (kind < 4) {
        scope.values.push_back(AddCall(region, {Pick(scope), Pick(scope)}, type, scratch, false));
      } else if (kind == 4) {
        AddIf(region, scope, depth);
      } else {
        AddLoop(region, scope, depth);
      }
    }
  }

  void AddIf(Region& region, Scope& scope, int depth) {
    If op;
    std::vector<bool> is_new;
    for (size_t i = 1 + Below(3); i > 0; --i) {
      is_new.push_back(Below(3) == 0);
      op.results.push_back(is_new.back() ? Bytes(NewExtent()) : Pick(scope)->type);
    }
    std::vector<Region> arms(2);
    for (Region& arm : arms) {
      Scope inner = scope;
      Fill(arm, inner, depth + 1);
      for (size_t i = 0; i < is_new.size(); ++i) {
        arm.results.push_back(Arriving(arm, inner, op.results[i], is_new[i]));
      }
    }
    const Node& node = region.Append(op, {flag_}, "", std::move(arms));
    for (const auto& output : node.outputs) scope.values.push_back(output.get());
  }

  void AddLoop(Region& region, Scope& scope, int depth) {
    Loop op = {3, NewSymbol(kMaxDim), NewSymbol(kMaxDim), {}};
    std::vector<Region> regions(1);
    Region& body = regions[0];
    Values operands = {flag_};
    Scope inner = scope;
    inner.extents.push_back(50 * op.trip);
    std::vector<bool> is_new;
    for (size_t i = 1 + Below(4); i > 0; --i) {
      const Type& type = operands.emplace_back(Pick(scope))->type;
      is_new.push_back(Below(3) == 0);
      op.results.push_back(is_new.back() ? Bytes(NewExtent()) : type);
      const Value* parameter = body.AddParameter(is_new.back() ? Bytes(NewExtent()) : type);
      inner.values.push_back(Below(5) == 0 ? AddCall(body, {parameter}, parameter->type, 0, true)
                                           : parameter);
    }
    Fill(body, inner, depth + 1);
    body.results = {flag_};
    for (size_t i = 0; i < is_new.size(); ++i) {
      body.results.push_back(Arriving(body, inner, op.results[i], is_new[i]));
    }
    const Node& node = region.Append(op, operands, "", std::move(regions));
    for (const auto& output : node.outputs) scope.values.push_back(output.get());
  }

  std::mt19937& random_;
  bool bounded_;
  const Value* flag_ = nullptr;
  int symbols_ = 0;
};

class Simulator {
 public:
  Simulator(const MemoryPlan& plan, std::mt19937& random) : plan_(plan), random_(random) {}

  void Run(const Graph& graph) {
    symbols_["n"] = AnyExtent();
    top_ = ValueOf(plan_.upfront.tensor_bytes);
    if (plan_.worst_case) EXPECT_LE(top_, ValueOf(plan_.worst_case->tensor_bytes));
    for (const auto& parameter : graph.body.parameters) Produce(parameter.get());
    Run(graph.body);
    for (const Value* result : graph.body.results) Read(result);
    // Only results may be left in the arena.
    for (const Value* result : graph.body.results) {
      const Place& place = plan_.places.at(result);
      if (place.kind == Place::kArena) references_.erase(handles_.at(place.index));
    }
    EXPECT_TRUE(references_.empty());
  }

 private:
  struct Content {
    int64_t token;
    int64_t bytes;
  };

  int64_t AnyExtent() { return std::clamp<int64_t>(Below(kLongest + 200) - 100, 0, kLongest); }
  int64_t Below(int64_t count) { return static_cast<int64_t>(random_() % count); }
  int64_t ValueOf(const Dim& dim) const {
    return Substitute(dim, [&](const Dim::Atom& atom) { return symbols_.at(atom.name); }).offset();
  }

  // Each port and each block has a stretch of addresses to itself.
  int64_t AddressOf(const Place& place) const {
    if (place.kind == Place::kArena) return handles_.at(place.index);
    if (place.kind == Place::kWorkspace) return ValueOf(place.offset);
    return -static_cast<int64_t>(2 * place.index + (place.kind == Place::kInput ? 1 : 2)) * 4096;
  }
  int64_t NewBlock() {
    next_block_ += 4096;
    references_[next_block_] = 1;
    return next_block_;
  }
  void Release(const std::vector<size_t>& handles) {
    for (const size_t handle : handles) {
      const int64_t block = handles_.at(handle);
      if (--references_.at(block) > 0) continue;
      references_.erase(block);
      memory_.erase(block);
    }
  }

  void Write(const Place& place, int64_t address, Content content) {
    EXPECT_EQ(address % kMemoryAlignment, 0);
    if (place.kind == Place::kWorkspace) EXPECT_LE(address + content.bytes, top_);
    if (content.bytes == 0) return;
    std::erase_if(memory_, [&](const auto& entry) {
      return entry.first < address + content.bytes && address < entry.first + entry.second.bytes;
    });
    memory_[address] = content;
  }
  Content Load(const Place& place, int64_t bytes) {
    if (bytes == 0) return {0, 0};
    const auto found = memory_.find(AddressOf(place));
    return found != memory_.end() && found->second.bytes == bytes ? found->second
                                                                  : Content{-1, bytes};
  }
  void Produce(const Value* value) {
    const int64_t bytes = ValueOf(value->type.bytes());
    const Place& place = plan_.places.at(value);
    Write(place, AddressOf(place), expected_[value] = {bytes == 0 ? 0 : ++tokens_, bytes});
  }
  void Read(const Value* value) {
    const Content want = expected_.at(value);
    EXPECT_EQ(Load(plan_.places.at(value), want.bytes).token, want.token);
  }

  void Cross(const Edge& edge, std::span<const Value* const> sources,
             const std::vector<std::unique_ptr<Value>>& destinations) {
    std::vector<Content> contents;
    for (const Value* source : sources) {
      Read(source);
      contents.push_back(expected_.at(source));
    }
    std::map<size_t, int64_t> handles = handles_;
    for (const Move& move : edge.moves) {
      const int64_t from = AddressOf(move.from), bytes = ValueOf(move.type.bytes());
      int64_t to = from;
      if (move.kind == Move::kShare) ++references_.at(from);
      if (move.kind == Move::kCopy) {
        to = move.to.kind == Place::kArena ? NewBlock() : AddressOf(move.to);
        EXPECT_GE(std::abs(to - from), bytes);
        Write(move.to, to, Load(move.from, bytes));
      }
      if (move.to.kind == Place::kArena) handles[move.to.index] = to;
    }
    Release(edge.releases);
    handles_ = handles;
    for (size_t i = 0; i < contents.size(); ++i) Arrive(*destinations[i], contents[i]);
  }
  void Arrive(const Value& value, Content content) {
    if (const Dim::Atom* symbol = value.shape()[0].symbol()) symbols_[symbol->name] = content.bytes;
    expected_[&value] = content;
  }

  void RunLoop(const Loop& loop, const Node& node) {
    const Region& body = node.regions[0];
    Cross(plan_.loop_entries.at(&node), std::span(node.inputs).subspan(1), body.parameters);
    for (int64_t trip = 0, trips = Below(4); trip < trips; ++trip) {
      symbols_[loop.trip.symbol()->name] = trip;
      Run(body);
      Cross(plan_.region_exits.at(&body), std::span(body.results).subspan(1), body.parameters);
    }
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      Arrive(*node.outputs[i], expected_.at(body.parameters[i].get()));
    }
  }

  void RunPlain(const Node& node) {
    for (const Value* input : node.inputs) Read(input);
    if (const auto* to_dim = node.As<ToDim>()) {
      symbols_[to_dim->symbol.symbol()->name] = AnyExtent();
      return;
    }
    const Place& place = plan_.places.at(node.output());
    const bool in_place = AliasedOperand(node) != nullptr;
    if (place.kind == Place::kArena && !in_place) handles_[place.index] = NewBlock();
    // A block that came by way of an If may be shared, but the IR then forbids writing into it.
    const bool is_shared = place.kind == Place::kArena && references_.at(AddressOf(place)) > 1;
    if (is_shared) {
      expected_[node.output()] = expected_.at(node.inputs[0]);
    } else {
      Produce(node.output());
    }
    for (const Value* input : std::span(node.inputs).subspan(in_place ? 1 : 0)) Read(input);
    const auto* call = node.As<Call>();
    if (call != nullptr && !plan_.arena_scratch.contains(&node)) {
      EXPECT_LE(ValueOf(call->scratch_bytes), ValueOf(plan_.upfront.scratch_bytes));
    }
  }

  void Run(const Region& region) {
    for (const auto& node : region.nodes) {
      if (const auto* loop = node->As<Loop>()) {
        RunLoop(*loop, *node);
      } else if (node->As<If>() != nullptr) {
        const Region& arm = node->regions[Below(2)];
        Run(arm);
        Cross(plan_.region_exits.at(&arm), arm.results, node->outputs);
      } else {
        RunPlain(*node);
      }
      if (plan_.releases.contains(node.get())) Release(plan_.releases.at(node.get()));
    }
  }

  const MemoryPlan& plan_;
  std::mt19937& random_;
  std::map<std::string, int64_t> symbols_;
  std::map<const Value*, Content> expected_;
  std::map<int64_t, Content> memory_;  // By address.
  std::map<size_t, int64_t> handles_;
  std::map<int64_t, int> references_;  // By the address of a block.
  int64_t top_ = 0;
  int64_t tokens_ = 0;
  int64_t next_block_ = int64_t{1} << 30;
};

TEST(PlanMemory, EveryReadFindsItsTensorAndNoBlockLeaks) {
  for (int seed = 0; seed < 400 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const bool bounded = seed % 2 == 0;
    const Graph graph = Generator(random, bounded).Make();
    const MemoryPlan plan = PlanMemory(graph);
    if (bounded) EXPECT_TRUE(plan.worst_case.has_value());
    for (int trial = 0; trial < 6; ++trial) Simulator(plan, random).Run(graph);
  }
}

}  // namespace
}  // namespace sylvite
