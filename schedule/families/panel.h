#pragma once

// A contraction's right operand, if constant, is stored as its register tile reads it:
// [batches..., panels, sums..., panel width], with the last panel filled out by zeros.

#include "ir/integer_unit.h"
#include "ir/tensor.h"
#include "schedule/nest.h"

namespace sylvite {

// Whether the nest is a contraction that reads `weights` in a way known at compile time, and no
// element twice.
bool CanPack(const Nest& nest, const Tensor& weights);

// How many neighbouring terms of its sums one instruction of `unit` takes: 1, 2 or 4.
int TermsPerLane(const Nest& nest, const Tensor& weights, const IntegerUnit& unit);

// Gives the packed weights, and changes the nest to read them.
Tensor PackWeights(Nest& nest, const Tensor& weights, int panel_width, int terms_per_lane);

// A Winograd's packed weights, followed by its taps in panels of the same width.
Tensor AppendTaps(const Tensor& packed, const Tensor& taps, int panel_width);

}  // namespace sylvite
