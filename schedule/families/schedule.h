#pragma once

// How each family of kernels is computed. A schedule is plain data and cannot change a result.
// `Fields` lists its settings once, for the text form and for the tuner.

#include <string_view>
#include <variant>
#include <vector>

#include "schedule/nest.h"

namespace sylvite {

// What one tile may take of the stack. Anything larger belongs in the scratch.
inline constexpr int64_t kMostTileBytes = 4096;

// A register of bytes, on the widest target.
inline constexpr int kMostLanes = 64;
// As the channels of a pixel are.
inline constexpr int64_t kMostInterleaved = 4;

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
  // Whether the vectors lie along the second axis, and those of a short first one are interleaved.
  bool interleave = false;

  static constexpr std::string_view kName = "pointwise";
  static void Fields(auto& s, auto&& visit) {
    visit("vectors", s.vectors);
    visit("inner_axis", s.inner_axis);
    visit("interleave", s.interleave);
  }
};

struct RowsSchedule {
  Vectors vectors;

  static constexpr std::string_view kName = "rows";
  static void Fields(auto& s, auto&& visit) { visit("vectors", s.vectors); }
};

// The sums that stay in registers.
struct RegisterTile {
  Vectors columns;
  int rows = 1;
  int sum_unroll = 1;
  // Whether the next panel is fetched while this one is used.
  bool prefetch = false;

  static void Fields(auto& s, auto&& visit) {
    visit("columns", s.columns);
    visit("rows", s.rows);
    visit("sum_unroll", s.sum_unroll);
    visit("prefetch", s.prefetch);
  }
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
  // A call with at most so many rows uses a tile of this height instead. 0 means none.
  int few_rows = 0;

  static constexpr std::string_view kName = "contraction";
  static void Fields(auto& s, auto&& visit) {
    RegisterTile::Fields(s.tile, visit);
    visit("tiles_per_block", s.tiles_per_block);
    visit("unroll_stores", s.unroll_stores);
    visit("wide_stores", s.wide_stores);
    visit("copy_panel", s.copy_panel);
    visit("few_rows", s.few_rows);
  }
};

struct WinogradSchedule {
  RegisterTile tile;  // Its rows are Winograd's tiles.
  // So many rows of Winograd's tiles are transformed, and then meet each panel in turn.
  int rows_per_block = 1;

  static constexpr std::string_view kName = "winograd";
  static void Fields(auto& s, auto&& visit) {
    RegisterTile::Fields(s.tile, visit);
    visit("rows_per_block", s.rows_per_block);
  }
};

struct StencilSchedule {
  // The register tile.
  Vectors channels;
  int pixels = 1;
  bool unroll_taps = false;
  bool unroll_stores = false;
  // Whether the rows whose windows lie wholly inside get code of their own, with fewer tests.
  bool split_borders = false;

  static constexpr std::string_view kName = "stencil";
  static void Fields(auto& s, auto&& visit) {
    visit("channels", s.channels);
    visit("pixels", s.pixels);
    visit("unroll_taps", s.unroll_taps);
    visit("unroll_stores", s.unroll_stores);
    visit("split_borders", s.split_borders);
  }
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

void ForEachField(auto& schedule, auto&& visit) {
  std::visit([&](auto& s) { s.Fields(s, visit); }, schedule.family);
  visit("task_loop", schedule.task_loop);
}

// What will be done to the right operand of a contraction; see pack_weights.h.
struct Packing {
  bool panels = false;
  int terms_per_lane = 1;
};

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
  // The pixels that a block's tiles read.
  Dim padded_width;
  int padded_rows;
};
WinogradStorage StorageOf(const Nest& nest, const WinogradSchedule& schedule);

// Those that the result needs, without any that whole tiles waste.
Dim MultiplyAdds(const Nest& nest);

// Whether the right operand of a contraction is a matrix whose columns lie side by side.
bool HasPlainRows(const Nest& nest);

// How many products a contraction adds up for each result.
Dim SumLength(const Contraction& contraction);

}  // namespace sylvite
