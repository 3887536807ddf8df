#pragma once

#include <Halide.h>

namespace sylvite {

// Spells the vector multiply-adds of a lowered f32 kernel as targets/llvm/kernel_bitcode.h
// describes.
Halide::Internal::Stmt SpellFmaInF64(const Halide::Internal::Stmt& body);

}  // namespace sylvite
