#pragma once

// A contraction's right operand, if constant, is stored as its register tile reads it:
// [batches..., panels, sums..., panel width], with the last panel filled out by zeros.

#include "ir/tensor.h"
#include "schedule/nest.h"

namespace sylvite {

// Whether the nest is a contraction that reads `weights` in a way known at compile time, and no
// element twice.
bool CanPack(const Nest& nest, const Tensor& weights);

// Whether it sums 16-bit integers into 32 bits, two neighbouring terms at a time.
bool CanPair(const Nest& nest);

// Gives the packed weights, and changes the nest to read them.
Tensor PackWeights(Nest& nest, const Tensor& weights, int panel_width, bool in_pairs);

}  // namespace sylvite
