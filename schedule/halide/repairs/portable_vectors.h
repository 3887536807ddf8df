#pragma once

#include <Halide.h>

namespace sylvite {

// Steers a lowered kernel around the parts of Halide's RISC-V back end that give invalid LLVM, or
// vectors that are right for one VLEN only. targets/llvm/repairs/plain_vectors.h mends the rest
// afterwards.
Halide::Internal::Stmt KeepVectorsPortable(const Halide::Internal::Stmt& body);

}  // namespace sylvite
