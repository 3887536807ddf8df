#pragma once

#include <Halide.h>

namespace sylvite {

// Spells each sum of four products of bytes as two sums of two in 16 bits, which are then added.
// That is pmaddubsw and pmaddwd. The weights must be small enough that nothing saturates.
Halide::Internal::Stmt SumQuadsInPairs(const Halide::Internal::Stmt& body);

}  // namespace sylvite
