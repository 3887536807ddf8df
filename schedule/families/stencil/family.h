#pragma once

#include "schedule/families/interface.h"
#include "schedule/families/sides.h"

namespace sylvite {

// A Window, or a Conv that is depthwise or has narrow groups. The nest's axes are the channels, the
// spatial ones from last to first, and the batch.
struct Stencil {
  static std::optional<Stencil> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() {
    return {"stencil",
            {{"channels", &channels},
             {"pixels", &pixels},
             {"unroll_taps", &unroll_taps},
             {"unroll_rows", &unroll_rows},
             {"unroll_stores", &unroll_stores},
             {"split_borders", &split_borders}}};
  }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  Dim Terms() const;  // Of each result.
  // Whether so many terms can be straight-line code, with at most `most` multiply-adds in all.
  bool FitsInLine(const Dim& terms, int64_t most) const;
  bool UnrollsRows() const;

  const Value* folded;
  Fn combine;
  int input;
  int weights;              // An access, or -1 for a Window.
  std::vector<Side> sides;  // One for each spatial axis, in the nest's order.
  int64_t padding = 0;      // A Conv's.
  std::optional<std::string>
      chosen_dot;     // Likewise. It takes the bytes of a column of the window together.
  int members = 1;    // The channels of a group, each of which reads them all.
  Dim member_stride;  // Of the weights.
  const Dot* dot = nullptr;
  bool zips = false;  // Whether those bytes are joined by shuffles, and not by shifts.

  // Its schedule. The first two make the register tile.
  Vectors channels;
  int pixels = 1;
  bool unroll_taps = false;
  bool unroll_rows = false;  // Whether each row of the window is straight-line code, if it fits.
  bool unroll_stores = false;
  // Whether the rows whose windows lie wholly inside get code of their own, with fewer tests. If
  // the width is not static, only such tiles do.
  bool split_borders = false;
};

}  // namespace sylvite
