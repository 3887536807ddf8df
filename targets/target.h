#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "targets/isa.h"

namespace sylvite {

// The numbers of a CPU's pipeline and caches, from which default schedules are made.
struct Core {
  // The CPU that LLVM orders the instructions for, if not the instruction set's. It adds no
  // feature.
  std::string_view llvm_tuning;
  int l1_bytes;
  int l2_bytes;

  // What one trip of a product's innermost loop spends beside its multiply-adds, each of which
  // costs 1: on an element of the left operand, on a vector of the right one, and on the loop
  // itself.
  double left_load_cost, right_load_cost, loop_cost;
  // So many independent sums keep two multiply-add pipes busy, if each is four cycles deep.
  int sums_in_flight = 8;
  // The most pixels that a window may compute at once where they share their inputs.
  int pixels_in_flight = 8;
  // A register tile of more sums than this hides its loop's cost, and would spill if unrolled.
  int largest_unrolled_tile = 16;
  // The most operations after a product that are worth repeating for each row of its tile.
  int longest_unrolled_epilogue = 6;
  // How many vectors of sums, when finished together, pack into narrow integers in fewer steps.
  Interval packed_vectors = {0, 0};
  // What looking one byte up in a table of 256 costs, in operations on a vector.
  double lookup_cost = 1;
  // Whether it starts on the next vector's long chain of operations before this one's has ended.
  bool overlaps_chains = true;
  bool has_spare_issue_slots = false;  // If so, a test for padding costs nothing.
  bool interleaves_cheaply = false;
};

// One row of the target table. Adding a row adds no code.
struct Target {
  std::string_view name;
  std::string_view description;
  Isa isa;
  Core core;
};

// The most operations on floats that are no slower than looking their result up in a table.
size_t LongestComputedChain(const Target& target);

// The instruction sets. Of those that a CPU runs, the last is the best.
std::span<const Target> AllTargets();
// CPUs by name: each has the features of one of those, and its own caches and pipeline.
std::span<const Target> AllCpus();

// The row of that name among either, or null. "host" is the driver's business.
const Target* FindTarget(std::string_view name);

// The default for Android, which every 64-bit phone runs.
extern const std::string_view kPhoneTarget;

}  // namespace sylvite
