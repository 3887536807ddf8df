#pragma once

#include <vector>

#include "schedule/families/interface.h"
#include "schedule/families/product.h"
#include "schedule/families/sides.h"

namespace sylvite {

// A product of bytes and constant weights, on a core that adds into scalar registers (ScalarSum in
// ir/dot.h). The terms of a few rows are copied to scratch, with any padding, and then meet every
// column. So the inner loop needs one address for each operand.
//
// The nest's axes are the columns, the rows, and then any others. With a window, the rows and the
// next axes are the spatial ones, from last to first. Its one sum spans all the terms.
struct Patches : TiledProduct {
  static std::optional<Patches> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() {
    return {"patches", TileFields({{"columns_at_once", &columns_at_once},
                                   {"unroll_stores", &unroll_stores},
                                   {"split_borders", &split_borders}})};
  }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  ScalarSum form() const { return dot->scalar_sum; }
  // Whether the copy is made word by word, and so needs no stage of bytes.
  bool copies_words() const { return form() == ScalarSum::kHalvesOfWords && channels % 4 == 0; }

  std::vector<Side> sides;  // None without a window.
  int channels;             // The terms of each tap.
  Dim channel_stride;
  int64_t padding;

  // Its schedule, beside the tile: how many of that one's columns have their sums in registers.
  int columns_at_once = 1;
  bool unroll_stores = false;
  // Whether a window that meets no padding is copied by code of its own, with no tests.
  bool split_borders = false;
};

}  // namespace sylvite
