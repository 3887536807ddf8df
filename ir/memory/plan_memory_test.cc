#include "ir/memory/plan_memory.h"

#include <string>

#include "gtest/gtest.h"
#include "ir/memory/upper_bounds.h"
#include "ir/text.h"

namespace sylvite {
namespace {

Type Bytes(const Dim& count) { return {DType::kU8, {count}}; }

const Value* AddCall(Graph& graph, const Values& inputs, const Type& result, const Dim& scratch = 0,
                     bool in_place = false) {
  return graph.body.Append(Call{"k", result, in_place, {}, scratch, 1}, inputs).output();
}

const Value* AddInput(Graph& graph, const Type& type) {
  graph.inputs.push_back({"x", type.shape});
  return graph.body.AddParameter(type);
}

void AddOutput(Graph& graph, const Value* value, bool declared) {
  graph.outputs.push_back({"y", declared ? std::optional(value->shape()) : std::nullopt});
  graph.body.results.push_back(value);
}

Graph Chain(const Dim& n, const std::vector<Dim>& sizes) {
  Graph graph;
  const Value* value = AddInput(graph, Bytes(n));
  for (const Dim& size : sizes) value = AddCall(graph, {value}, Bytes(size));
  AddOutput(graph, AddCall(graph, {value}, Bytes(n)), /*declared=*/true);
  return graph;
}

TEST(PlanMemory, AChainNeedsItsTwoLargestNeighbours) {
  EXPECT_EQ(PlanMemory(Chain(1, {100, 640, 128, 500, 64})).upfront.tensor_bytes, 640 + 128);
  const Dim n = Dim::Symbol("n");
  const MemoryPlan plan = PlanMemory(Chain(n, {64 * n, 256 * n, 64 * n, 128 * n, 64 * n}));
  EXPECT_EQ(plan.upfront.tensor_bytes, 320 * n);
  EXPECT_FALSE(plan.worst_case.has_value());
}

TEST(PlanMemory, AnOutputIsWrittenWhereTheCallerWantsIt) {
  Graph graph;
  const Value* x = AddInput(graph, Bytes(8));
  const Value* blank = graph.body.Append(Uninitialized{Bytes(8)}, {}).output();
  const Value* filled = AddCall(graph, {blank, x}, Bytes(8), 0, /*in_place=*/true);
  AddOutput(graph, graph.body.Append(Reshape{{2, 4}}, {filled}).output(), /*declared=*/true);
  const MemoryPlan plan = PlanMemory(graph);
  EXPECT_EQ(plan.places.at(blank).kind, Place::kOutput);
  EXPECT_EQ(plan.upfront.tensor_bytes, 0);
}

// Plans a graph in which "KERNEL" stands for a call's attributes, other than its result.
struct Planned {
  explicit Planned(std::string text) {
    for (size_t at = 0; (at = text.find("KERNEL")) != std::string::npos;) {
      text.replace(at, 6, R"(symbol="k" arguments=[] scratch_bytes=0 useful_tasks=1)");
    }
    graph = Parse(text);
    plan = PlanMemory(graph);
  }

  int Copies() const {
    int copies = 0;
    const auto count = [&](const auto& edges) {
      for (const auto& [key, edge] : edges) {
        for (const Move& move : edge.moves) copies += move.kind == Move::kCopy ? 1 : 0;
      }
    };
    count(plan.loop_entries);
    count(plan.region_exits);
    return copies;
  }

  Graph graph;
  MemoryPlan plan;
};

TEST(PlanMemory, TheArmsOfAnIfShareMemory) {
  const Planned planned(R"(graph(%x: u8[64], %c: bool[]) {
    %y = if(%c) results=[u8[64]] {
      %a = call(%x) KERNEL result=u8[640] in_place=false
      %b = call(%a) KERNEL result=u8[64] in_place=false
      return %b
    } {
      %d = call(%x) KERNEL result=u8[512] in_place=false
      %e = call(%d) KERNEL result=u8[64] in_place=false
      return %e
    }
    return %y
  })");
  EXPECT_EQ(planned.plan.upfront.tensor_bytes, 640);
  EXPECT_EQ(planned.Copies(), 0);
}

TEST(PlanMemory, ALoopFillsTheCallersOutputWithNoCopy) {
  const Planned planned(R"(symbols n, i, trips
  graph(%x: u8[n], %c: bool[]) {
    %blank = uninitialized type=u8[n]
    %y = loop(%c, %blank) max_trips=n trip=i trips=trips results=[u8[n]] (%part: u8[n]) {
      %more = call(%part, %x) KERNEL result=u8[n] in_place=true
      return %c, %more
    }
    return %y
  })");
  EXPECT_EQ(planned.plan.upfront.tensor_bytes, 0);
  EXPECT_EQ(planned.Copies(), 0);
}

TEST(PlanMemory, AGrowingBufferIsCopiedOnlyIntoTheArena) {
  const Planned planned(R"(symbols i, trips, old, room=0..4096, last
  graph(%x: u8[4], %c: bool[]) {
    %y = loop(%c, %x) max_trips=2147483647 trip=i trips=trips results=[u8[last]] (%part: u8[old]) {
      %wide = reserve(%part) axis=0 needed=i+5 capacity=room
      %more = call(%wide, %x) KERNEL result=u8[room] in_place=true
      return %c, %more
    }
    return %y
  })");
  ASSERT_EQ(planned.plan.region_exits.size(), 1U);
  EXPECT_EQ(planned.plan.region_exits.begin()->second.moves.at(0).kind, Move::kHandOver);
  EXPECT_EQ(planned.Copies(), 1);
  EXPECT_FALSE(planned.plan.worst_case.has_value());
}

std::string GrowingWithTrips(const std::string& max_trips) {
  return R"(symbols n, i, trips
  graph(%x: u8[n], %c: bool[]) {
    %y = loop(%c, %x) max_trips=)" +
         max_trips + R"( trip=i trips=trips results=[u8[n]] (%old: u8[n]) {
      %long = call(%old) KERNEL result=u8[i+1,64] in_place=false
      %new = call(%long) KERNEL result=u8[n] in_place=false
      return %c, %new
    }
    return %y
  })";
}

TEST(PlanMemory, PlansForABoundUnlessItIsAbsurd) {
  EXPECT_EQ(Planned(GrowingWithTrips("10")).plan.worst_case.value().tensor_bytes, 640);
  EXPECT_FALSE(Planned(GrowingWithTrips("n")).plan.uses_arena());
  EXPECT_TRUE(Planned(GrowingWithTrips("100000000")).plan.uses_arena());
  EXPECT_TRUE(Planned(GrowingWithTrips("2147483647")).plan.uses_arena());
}

TEST(UpperBounds, StopGrowingAlongAChain) {
  Dim extent = Dim::Symbol("n");
  Graph graph;
  AddInput(graph, Bytes(extent));
  UpperBounds bounds(graph);
  for (int link = 0; link < 20; ++link) {
    const std::optional<Dim> bound = bounds.Of(FloorDiv(extent, 2) + FloorDiv(extent, 3));
    extent = Dim::Symbol("found" + std::to_string(link));
    bounds.Define(extent, bound);
    EXPECT_TRUE(link > 8 || bounds.Of(extent));
    ASSERT_LE(bounds.Of(extent).value_or(0).length(), kLongestSize);
  }
}

TEST(UpperBounds, AreNeverBelowTheValue) {
  const Dim n = Dim::Symbol("n"), a = Dim::Symbol("a", {2, 9}), b = Dim::Symbol("b", {-3, 4});
  const Dim free = Dim::Symbol("free");
  Graph graph;
  AddInput(graph, Bytes(n));
  UpperBounds bounds(graph);
  for (const Dim& symbol : {a, b, free}) bounds.Define(symbol);
  EXPECT_FALSE(bounds.Of(free + n).has_value());
  EXPECT_FALSE(bounds.Of(FloorDiv(free, 64)).has_value());
  EXPECT_EQ(bounds.Of(Min(free, n)), n);

  for (const Dim& dim : {a * n, n - a, n - b, a * b, b * b, n - a * b, n - free, FloorDiv(n, a),
                         FloorDiv(a, n), FloorDiv(a, b), Max(a, n) - Min(b, n), a * Min(free, n)}) {
    const Dim bound = bounds.Of(dim).value();
    EXPECT_TRUE(KnownUpfront(graph, bound));
    for (int point = 0; point < 8 * 8 * 5 * 3; ++point) {
      const Substitution at = [&](const Dim::Atom& symbol) {
        if (symbol.name == "a") return Dim(2 + point % 8);
        if (symbol.name == "b") return Dim(-3 + point / 8 % 8);
        return Dim(symbol.name == "n" ? point / 64 % 5 * 3 : point / 320 * 7);
      };
      ASSERT_LE(Substitute(dim, at).offset(), Substitute(bound, at).offset()) << ToString(dim);
    }
  }
}

}  // namespace
}  // namespace sylvite
