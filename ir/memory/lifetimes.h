#pragma once

// Which values of a scheduled graph share memory, how large that can be, and when it is in use.
// Time counts the nodes as they are written, so each arm of an If has times of its own, and a
// loop's body has those of one trip.

#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"
#include "ir/memory/packing.h"
#include "ir/memory/upper_bounds.h"

namespace sylvite {

// The memory of one value, and of its Reshapes and what is written into it in place.
struct Buffer {
  const Value* value;
  std::optional<Dim> room;  // In bytes, if it can be planned.
  LiveRange live;
  size_t depth = 0;  // Of the region that defines it.
  int born = 0;
  // The last time in that region at which it is needed, whichever way control goes.
  int dies = 0;
  bool written_in_place = false;
  // Whether it is written in place, or passed on to a buffer that is. Its block of the arena must
  // then not be shared with a value that lives on.
  bool is_exclusive = false;
  // For a Loop's result: the buffer of the body's parameter, where it is left.
  std::optional<size_t> carried_in;
};

// Control enters a Loop or leaves a region. All sources are read at `time`, and all destinations
// are written at `time + 1`.
struct Crossing {
  const Node* node;
  const Region* region;  // The one that is left. Null on entry.
  int time;
  int end;                                                // The node's last time.
  std::vector<std::pair<const Value*, size_t>> arrivals;  // Each source and its destination buffer.
};

struct Lifetimes {
  std::vector<Buffer> buffers;
  std::unordered_map<const Value*, size_t> buffer_of;
  std::vector<Crossing> crossings;  // Those that are made more often tend to come first.
  std::unordered_map<int, const Node*> node_ending_at;
  // Each Call that has scratch, and the room for that if it can be planned.
  std::vector<std::pair<const Node*, std::optional<Dim>>> scratch;
};

// The operand whose memory a node's first result is, or null if that has memory of its own.
const Value* AliasedOperand(const Node& node);

Lifetimes FindLifetimes(const Graph& graph, int64_t most_spare_bytes = kMostSpareBytes);

}  // namespace sylvite
