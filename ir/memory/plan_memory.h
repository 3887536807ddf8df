#pragma once

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "ir/graph.h"
#include "ir/memory/packing.h"
#include "ir/memory/upper_bounds.h"

namespace sylvite {

struct Place {
  enum Kind : uint8_t { kInput, kOutput, kWeights, kWorkspace, kArena, kScratch };
  Kind kind = kWorkspace;
  // The port of an input or output. In the arena, the handle: a variable that points at a block,
  // and holds one reference to it.
  size_t index = 0;
  // Into the weights, the workspace, an input or a thread's scratch. An output whose port has no
  // shape has room at this offset in the workspace too, for a caller who asks for a view.
  Dim offset;
};

struct Move {
  enum Kind : uint8_t {
    kCopy,      // Into a new block, if the destination is in the arena.
    kShare,     // The destination takes a new reference to the source's block.
    kHandOver,  // It takes the source's own.
  };
  Kind kind;
  Place from, to;
  Type type;
};

// What happens to memory as control enters a Loop or leaves a region: the moves in order, and then
// the releases. Handles take their new values last, all at once.
struct Edge {
  std::vector<Move> moves;
  std::vector<size_t> releases;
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
  std::vector<Weight> weights;                 // In order.
  int64_t most_spare_bytes = kMostSpareBytes;  // As its lifetimes were found with.
  int64_t weight_bytes = 0;

  // What the inputs' shapes decide. The arena has the rest of the workspace.
  Demand upfront;
  // Constants that no call exceeds, if there are any.
  std::optional<Demand> worst_case;

  std::unordered_map<const Node*, Edge> loop_entries;
  std::unordered_map<const Region*, Edge> region_exits;

  // The loops whose trips the threads share. A thread's scratch starts with the tensors of its
  // trip, which take `tensor_bytes`, and goes on with its kernels' own.
  std::unordered_map<const Node*, Demand> parallel_loops;

  size_t handles = 0;
  std::unordered_map<const Node*, std::vector<size_t>> releases;  // Of handles, after the node.
  std::unordered_set<const Node*> arena_scratch;
  // On one thread, scratch takes turns with the tensors. These are its offsets.
  std::unordered_map<const Node*, Dim> own_scratch;

  bool uses_arena() const { return handles != 0 || !arena_scratch.empty(); }
};

struct Frugality {
  bool saves_memory = false;  // No loop is then parallel.
  bool has_one_thread = false;
  bool reuses_inputs = false;  // Tensors may then lie in an input that is no longer needed.
  int64_t most_spare_bytes = kMostSpareBytes;
};

// Places each value of a scheduled graph, so that no two that are live at once overlap. The
// workspace holds, going up: tensors of static size; those that the inputs' shapes size or bound;
// scratch; and the arena. A result of the graph whose place is not its port's is copied there last.
// The weights start with `earlier` ones, those of another plan, and equal bytes are stored once.
MemoryPlan PlanMemory(const Graph& graph, const std::vector<Weight>& earlier = {},
                      const Frugality& frugality = {});

}  // namespace sylvite
