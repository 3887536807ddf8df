#include "ir/passes/plan_memory.h"

#include <map>
#include <random>
#include <string>

#include "gtest/gtest.h"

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

// Calls with static, symbolic and, in the second half, data-dependent sizes.
Graph RandomGraph(std::mt19937& random) {
  const Dim n = Dim::Symbol("n", {0, 40}), m = Dim::Symbol("m", {0, 40});
  const Dim late = Dim::Symbol("late", {0, 40});
  std::vector<Dim> extents = {1, 3, 64, 100, n, m, n + 1, FloorDiv(m, 3), Max(n, m)};
  const auto pick = [&](const auto& from) { return from[random() % from.size()]; };

  Graph graph;
  Values values = {AddInput(graph, {DType::kF32, {n, m}})};
  const Value* length = AddInput(graph, {DType::kI64, {}});
  for (int i = 0; i < 40; ++i) {
    if (i == 20) {
      graph.body.Append(ToDim{late}, {length});
      extents.insert(extents.end(), {late, 2 * late, Min(late, n)});
    }
    const Type type = {DType::kF32, {pick(extents), pick(extents)}};
    const Dim scratch = 64 * pick(extents) * static_cast<int>(random() % 2);
    const Value* value = nullptr;
    if (random() % 5 == 0) {
      const Value* blank = graph.body.Append(Uninitialized{type}, {}).output();
      value = AddCall(graph, {blank, pick(values)}, type, scratch, /*in_place=*/true);
    } else {
      value = AddCall(graph, {pick(values), values.back()}, type, scratch);
    }
    if (random() % 4 == 0) value = graph.body.Append(Reshape{{type.count()}}, {value}).output();
    if (random() % 10 == 0) AddOutput(graph, value, /*declared=*/false);
    values.push_back(value);
  }
  return graph;
}

const Value* Root(const Value* value) {
  const Value* operand = value->producer == nullptr ? nullptr : AliasedOperand(*value->producer);
  return operand == nullptr ? value : Root(operand);
}

// Runs the graph in the abstract: each write destroys what it overlaps, and no read may find that.
void Simulate(const Graph& graph, const MemoryPlan& plan, std::map<std::string, int64_t> symbols) {
  const auto value_of = [&](const Dim& dim) {
    return Substitute(dim, [&](const Dim::Atom& atom) { return Dim(symbols.at(atom.name)); })
        .constant()
        .value();
  };
  std::map<const Value*, std::pair<int64_t, int64_t>> intact;
  const auto write = [&](int64_t start, int64_t end) {
    EXPECT_EQ(start % kMemoryAlignment, 0);
    std::erase_if(intact, [&](const auto& entry) {
      return std::max(start, entry.second.first) < std::min(end, entry.second.second);
    });
  };
  const auto read = [&](const Value* value) {
    EXPECT_TRUE(value->producer == nullptr || intact.contains(Root(value)));
    EXPECT_EQ(plan.places.at(value).offset, plan.places.at(Root(value)).offset);
  };

  int64_t reserved = value_of(plan.upfront.tensor_bytes);
  for (const auto& node : graph.body.nodes) {
    const Demand& demand = plan.DemandOf(*node);
    const int64_t top = value_of(demand.tensor_bytes);
    reserved = std::max(reserved, top);
    EXPECT_LE(top, value_of(plan.worst_case->tensor_bytes));
    EXPECT_LE(value_of(demand.scratch_bytes), value_of(plan.worst_case->scratch_bytes));
    if (!node->outputs.empty() && AliasedOperand(*node) == nullptr) {
      const int64_t start = value_of(plan.places.at(node->output()).offset);
      const int64_t end = start + value_of(node->output()->type.bytes());
      EXPECT_LE(end, reserved);
      write(start, end);
      intact[node->output()] = {start, end};
    }
    if (const auto* call = node->As<Call>()) {
      EXPECT_LE(value_of(call->scratch_bytes), value_of(demand.scratch_bytes));
      write(top, top + 8 * value_of(call->scratch_bytes));
      read(node->output());
    }
    for (const Value* input : node->inputs) read(input);
  }
  for (const Value* result : graph.body.results) read(result);
}

TEST(PlanMemory, NoLiveTensorIsOverwritten) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const Graph graph = RandomGraph(random);
    const MemoryPlan plan = PlanMemory(graph);
    ASSERT_TRUE(plan.worst_case.has_value());
    Simulate(graph, plan, {{"n", 40}, {"m", 40}, {"late", 40}});
    Simulate(graph, plan, {{"n", 0}, {"m", 1}, {"late", 0}});
    for (int trial = 0; trial < 4; ++trial) {
      Simulate(graph, plan, {{"n", random() % 41}, {"m", random() % 41}, {"late", random() % 41}});
    }
  }
}

}  // namespace
}  // namespace sylvite
