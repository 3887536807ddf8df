#pragma once

#include "schedule/families/interface.h"
#include "schedule/families/sides.h"

namespace sylvite {

// A Conv with too few output channels to fill a vector. A block of its input is copied to scratch
// with its padding, as one plane for each channel, and vectors then lie along the pixels.
// The nest's axes are the output channels, the sides, and at least one more.
struct Planes {
  static std::optional<Planes> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() {
    return {"planes", {{"pixels", &pixels}, {"rows_per_block", &rows_per_block}}};
  }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  // The extents of a block's planes: the pixels of a line, the channels, the phases of the first
  // side's stride, and then the other sides.
  Ints Storage() const;

  const Value* sums;
  int input, weights;  // Accesses.
  int64_t depth;       // The input's channels.
  Dim channel_stride, weight_channel_stride;
  std::vector<Side> sides;  // From the last spatial axis to the first.

  // Its schedule. The register tile has these pixels of every output channel.
  Vectors pixels;
  int rows_per_block = 1;  // Of axis 2.
  // This follows from the target: whether channels become planes by shuffles.
  bool transposes = false;
};

}  // namespace sylvite
