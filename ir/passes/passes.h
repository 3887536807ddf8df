#pragma once

#include <cstdint>
#include <span>

#include "ir/dot.h"
#include "ir/graph.h"
#include "ir/passes/choose_convolutions.h"
#include "ir/passes/compute_in_bands.h"
#include "ir/passes/remarks.h"

namespace sylvite {

// See use_halves.h. The last gives the bits of kF16, and finds the first value to overflow.
enum class Precision : uint8_t { kF32, kF16, kCheckedF16 };

struct PassOptions {
  std::span<const Dot> dots;           // The target's. They change no result.
  size_t longest_computed_chain = 16;  // See use_tables.h. It changes no result either.
  bool winograd = true;
  Precision precision = Precision::kF32;
  bool has_floats = true;  // Whether the target computes them in hardware. It changes no result.
  VectorUnit vectors;      // Likewise.
  Banding banding;
  Remarks* remarks = nullptr;  // Gets those of every pass, unless it is null.
};

// Takes an imported graph through every pass, verifying after each. In the result all arithmetic
// and copying is inside Kernels and Routines. Beside them stand only sources, Reserves, checks and
// control. Each result of the graph has memory of its own.
Graph RunPasses(Graph graph, const PassOptions& options = {});

// Only as far as the last pass that may change how a result is rounded.
Graph SettleRounding(Graph graph, const PassOptions& options = {});

}  // namespace sylvite
