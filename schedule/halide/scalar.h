#pragma once

// The IR's scalar functions as Halide expressions, to the bit.

#include <Halide.h>

#include <vector>

#include "ir/ops.h"

namespace sylvite {

// The type in memory. Bools are bytes there, and f16 and bf16 are only ever bits.
Halide::Type StorageType(DType dtype);
Halide::Expr ToStorage(const Halide::Expr& value);
Halide::Expr FromStorage(const Halide::Expr& stored, DType dtype);

// The one element of `tensor`.
Halide::Expr ScalarExpr(const Tensor& tensor);

Halide::Expr ApplyFn(Fn fn, const std::vector<Halide::Expr>& operands);
// A Bitcast, or a Cast that is not of halves.
Halide::Expr ApplyCast(const Op& op, const Halide::Expr& x);

}  // namespace sylvite
