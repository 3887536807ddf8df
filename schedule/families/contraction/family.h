#pragma once

#include "schedule/families/product.h"

namespace sylvite {

// A MatMul, or a Conv whose padding is stored. Axis 1 of its nest is the rows, along which only the
// left operand moves. The axes after that are batches.
struct Contraction : TiledProduct {
  static std::optional<Contraction> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() {
    return {"contraction", TileFields({{"tiles_per_block", &tiles_per_block},
                                       {"unroll_stores", &unroll_stores},
                                       {"wide_stores", &wide_stores},
                                       {"copy_panel", &copy_panel},
                                       {"few_rows", &few_rows}})};
  }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  // The left operand may walk the rows unevenly, as an image's pixels are. This splits a row's
  // number into digits, the least first, and replaces its stride on axis 1.
  struct Digit {
    Dim extent, stride;
  };
  std::vector<Digit> digits;

  // Its schedule, beside the tile.
  // So many tiles of rows meet one panel of columns before the next panel's turn. 0 means all.
  int tiles_per_block = 0;
  // Whether the results are written by straight-line code, or by a loop over the tile's rows.
  bool unroll_stores = false;
  // Whether a row of the tile is finished as one wide vector, which packs into a narrow type
  // faster.
  bool wide_stores = false;
  // Whether each panel is first copied to scratch, if it is not packed or has to be widened.
  bool copy_panel = false;
  // A call with at most so many rows uses a tile of this height instead. 0 means none.
  int few_rows = 0;

  // These follow from the target, and are not settings.
  // For large weights, how many vectors that lower tile may have, if it takes one row at a time.
  int most_low_vectors = 0;
  int lanes = 1;  // For a sum in lanes, and for transposing a panel.
  bool transposes_panel = false;
};

}  // namespace sylvite
