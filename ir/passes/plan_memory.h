#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// Of every offset into the weights and the workspace.
inline constexpr int64_t kMemoryAlignment = 64;

struct Place {
  enum Kind : uint8_t { kInput, kOutput, kWeights, kWorkspace };
  Kind kind = kWorkspace;
  size_t port = 0;  // Of an input or output.
  // Into the weights or the workspace. An output whose port has no shape has room at this offset
  // in the workspace too, for a caller who asks for a view.
  Dim offset;
};

// Workspace for `tensor_bytes` and, from that offset up, `scratch_bytes` for each thread.
struct Demand {
  Dim tensor_bytes;
  Dim scratch_bytes;
};

struct Weight {
  int64_t offset;
  Tensor value;
};

struct MemoryPlan {
  std::unordered_map<const Value*, Place> places;
  std::vector<Weight> weights;  // In order.
  int64_t weight_bytes = 0;

  // What the inputs' shapes decide. It serves every node that has no demand of its own.
  Demand upfront;
  // What is known only once a ToDim has run, and must be checked just before the node.
  std::unordered_map<const Node*, Demand> demands;
  // Constants that no call exceeds, if every symbol involved is bounded.
  std::optional<Demand> worst_case;

  const Demand& DemandOf(const Node& node) const;
};

// The operand whose memory a node's result is, or null if the result has memory of its own.
const Value* AliasedOperand(const Node& node);

// Whether the inputs' shapes alone decide `dim`.
bool KnownUpfront(const Graph& graph, const Dim& dim);

// Places each value of a scheduled graph, so that no two that are live at once overlap. The
// workspace holds, going up: tensors of static size; those that the inputs' shapes size; those
// that data sizes; and scratch.
MemoryPlan PlanMemory(const Graph& graph);

}  // namespace sylvite
