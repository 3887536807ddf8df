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
  // An axis whose loop goes inside that over the steps, as a transposing copy wants. 0 is none.
  int inner_axis = 0;
};

struct RowsSchedule {
  Vectors vectors;
};

// The sums that stay in registers.
struct RegisterTile {
  Vectors columns;
  int rows = 1;
  int sum_unroll = 1;
  // Whether packed 16-bit integers are multiplied in pairs.
  bool pairs = false;
  // Whether the next panel of packed weights is fetched while this one is used.
  bool prefetch = false;
};

struct ContractionSchedule {
  RegisterTile tile;
  // So many tiles of rows meet one panel of columns before the next panel's turn. 0 means all.
  int tiles_per_block = 0;
  // Whether the results are written by straight-line code, or by a loop over the tile's rows.
  bool unroll_stores = false;
  // Whether a row of the tile is finished as one wide vector, which packs into a narrow type
  // faster.
  bool wide_stores = false;
  // Whether each panel of an operand that was not packed is first copied to scratch.
  bool copy_panel = false;
};

struct WinogradSchedule {
  RegisterTile tile;  // Its rows are Winograd's tiles.
  // So many rows of Winograd's tiles are transformed, and then meet each panel in turn.
  int rows_per_block = 1;
};

struct StencilSchedule {
  // The register tile.
  Vectors channels;
  int pixels = 1;
  bool unroll_taps = false;
};

struct Schedule {
  std::variant<PointwiseSchedule, RowsSchedule, ContractionSchedule, WinogradSchedule,
               StencilSchedule>
      family;
  // Which of OuterLoops is divided among the tasks.
  int task_loop = 0;

  // Null for a family that has none.
  const RegisterTile* tile() const;
};

std::string ToString(const Schedule& schedule);

// The trip counts of the loops around one step of vectors or one tile, innermost first.
std::vector<Dim> OuterLoops(const Nest& nest, const Schedule& schedule);

// The bytes of each buffer that one task needs beyond its stack, in the order that Apply names
// them.
std::vector<Dim> ScratchSizes(const Nest& nest, const Schedule& schedule);

// The extents that a Winograd's transformed inputs and its sums are stored with. They are padded,
// lest the positions of a tile all fall into one set of the cache.
struct WinogradStorage {
  int64_t channels;
  Dim tiles;
};
WinogradStorage StorageOf(const Nest& nest, const WinogradSchedule& schedule);

// Those that the result needs, without any that whole tiles waste.
Dim MultiplyAdds(const Nest& nest);

// How many products a contraction adds up for each result.
Dim SumLength(const Contraction& contraction);

}  // namespace sylvite
