#pragma once

// Arithmetic on the bits of an f16 or a bf16. Integer operations give the same results where the
// CPU has no instruction.

#include <Halide.h>

#include "ir/type.h"
#include "targets/isa.h"

namespace sylvite {

Halide::Expr WidenHalf(const Halide::Expr& bits, DType dtype, const Isa& isa);
Halide::Expr RoundToF16(const Halide::Expr& x, const Isa& isa);

// a * b + sum in f16, rounded once.
Halide::Expr MultiplyAddHalves(const Halide::Expr& a, const Halide::Expr& b,
                               const Halide::Expr& sum, const Isa& isa);

}  // namespace sylvite
