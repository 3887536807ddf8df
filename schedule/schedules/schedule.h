#pragma once

// How each family of kernels is computed. A schedule is plain data and cannot change a result.

#include <string>
#include <variant>
#include <vector>

#include "schedule/nest.h"

namespace sylvite {

// A step along the innermost axis: so many vectors of so many lanes. One lane means scalar code.
struct Vectors {
  int lanes = 1;
  int count = 1;
  int width() const { return lanes * count; }
};

struct PointwiseSchedule {
  Vectors vectors;
};

struct RowsSchedule {
  Vectors vectors;
};

struct ContractionSchedule {
  // The register tile.
  Vectors columns;
  int rows = 1;
  // So many tiles of rows meet one panel of columns before the next panel's turn. 0 means all.
  int tiles_per_block = 0;
  int sum_unroll = 1;
  // Whether the results are written by straight-line code, or by a loop over the tile's rows.
  bool unroll_stores = false;
  // Whether each panel of an operand that was not packed is first copied to scratch.
  bool copy_panel = false;
};

struct StencilSchedule {
  // The register tile.
  Vectors channels;
  int pixels = 1;
  bool unroll_taps = false;
};

struct Schedule {
  std::variant<PointwiseSchedule, RowsSchedule, ContractionSchedule, StencilSchedule> family;
  // Which of OuterLoops is divided among the tasks.
  int task_loop = 0;
};

std::string ToString(const Schedule& schedule);

// The trip counts of the loops around one step of vectors or one tile, innermost first.
std::vector<Dim> OuterLoops(const Nest& nest, const Schedule& schedule);

// The bytes of each buffer that one task needs beyond its stack, in the order that Apply names
// them.
std::vector<Dim> ScratchSizes(const Nest& nest, const Schedule& schedule);

// How many products a contraction adds up for each result.
Dim SumLength(const Contraction& contraction);

}  // namespace sylvite
