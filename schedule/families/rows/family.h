#pragma once

#include "schedule/families/interface.h"

namespace sylvite {

// Reductions that all run along one axis, and the elementwise work around them. If that axis is
// their operands' last, it is axis 0 of the nest. Otherwise it is axis 1, and axis 0 runs across
// the rows. At least one more axis follows it.
struct Rows {
  static std::optional<Rows> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() { return {"rows", {{"vectors", &vectors}, {"rows_together", &rows_together}}}; }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  int axis() const { return along_last ? 0 : 1; }

  bool along_last;
  // Values that several passes over a row need, and that are saved in scratch to compute them once.
  Values kept;

  // Its schedule.
  Vectors vectors;
  // Along the last axis, each pass covers so many rows before the next pass starts. The core can
  // then work on one row while it waits for the end of another's reduction.
  int rows_together = 1;
};

}  // namespace sylvite
