#pragma once

// How far a kernel's reading of an operand stays ahead of its writing, so that the result can lie
// over the part that has been read.

#include <cstdint>
#include <optional>
#include <vector>

#include "schedule/nest.h"

namespace sylvite {

// On one task, the kernel takes steps of so many positions along `axis`, and then goes on along the
// outer axes in order. Each step spans the inner axes.
struct Sweep {
  // For an axis along which a window moves: position i reads from i * stride - before on, or from
  // the nearest position within the extent.
  struct Step {
    int64_t stride;
    Dim before, extent, distance;
  };

  int access, axis, positions;
  std::vector<Step> windows;  // From `axis` outwards.
  bool reads_first = false;   // Whether a step has read all that it needs before it writes.
};

// The result may start so many bytes, or more, below the operand. Nothing if shapes are not static,
// or if a stride is negative.
std::optional<int64_t> LeadOf(const Nest& nest, const Sweep& sweep);

}  // namespace sylvite
