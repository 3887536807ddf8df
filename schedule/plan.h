#pragma once

#include <optional>
#include <vector>

#include "schedule/nest.h"
#include "schedule/sweep.h"

namespace sylvite {

// What one tile may take of the stack. Anything larger belongs in the scratch.
inline constexpr int64_t kMostTileBytes = 4096;

// All that a family tells the rest of the compiler about a kernel with a given schedule.
struct Footprint {
  // The trip counts of the loops around one step of vectors or one tile, innermost first.
  Shape outer_loops;
  std::optional<int> best_task_loop;  // If it is not simply the one that divides most evenly.
  // The Dims that its code needs beyond the nest's.
  std::vector<Dim> dims;
  // The bytes of each buffer that one task needs beyond its stack.
  std::vector<Dim> scratch;
  // Those that the result needs, without any that whole tiles waste.
  Dim multiply_adds;
  // The time that the leader takes for each element of the result, counted in multiply-adds.
  Dim work;
  // The same for reading the operands, where it counts because a call may have few rows. Such a
  // call has a pipeline of its own, which divides a loop of its own among the tasks.
  Dim reading_work;
  // A parameter that the result could be written over, or null.
  const Value* overwritable = nullptr;
  std::optional<Sweep> sweep;  // If the result could follow an operand through its memory.
};

// Halide multiplies a constant stride by the lanes of a whole step, even where no tensor is that
// long, and aborts if the product passes 2^31. So a large one reaches the kernel as an argument.
inline bool IsLargeDistance(const Dim& dim) {
  constexpr int64_t kLargest = 1 << 20;
  return dim.constant() && (dim.offset() > kLargest || dim.offset() < -kLargest);
}

// All that is decided about a kernel before Halide runs, and that its callers must agree on.
struct KernelPlan {
  KernelPlan(Nest nest, const Footprint& footprint, int task_loop, bool in_place);

  Nest nest;
  int task_loop;  // Which of the outer loops is divided among the tasks.
  // The position of each access among the call's buffers, or -1 for an Iota.
  std::vector<int> buffers;
  // The distinct Dims that the code needs and that are not constants, or are too large for a
  // vector's offsets.
  std::vector<Dim> arguments;
  // Where each buffer of scratch starts, and last where they all end.
  std::vector<Dim> scratch_offsets;
  // How many tasks are worth starting; 0 if the kernel has nothing to write.
  Dim useful_tasks;
};

}  // namespace sylvite
