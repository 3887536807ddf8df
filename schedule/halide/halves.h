#pragma once

#include <Halide.h>

#include "ir/type.h"

namespace sylvite {

// Conversions between f32 and the bits of an f16 or a bf16. Without `in_hardware`, integer
// operations give the same results.
Halide::Expr WidenHalf(const Halide::Expr& bits, DType dtype, bool in_hardware);
Halide::Expr RoundToF16(const Halide::Expr& x, bool in_hardware);

}  // namespace sylvite
