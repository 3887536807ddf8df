#pragma once

#include <Halide.h>

namespace sylvite {

// Halide joins strided loads, and interleaved stores, into vectors longer than any schedule's. Its
// RISC-V back end would make some of those scalable, so they are cut into pieces.
Halide::Internal::Stmt CutLongVectors(const Halide::Internal::Stmt& body,
                                      const Halide::Target& target);

}  // namespace sylvite
