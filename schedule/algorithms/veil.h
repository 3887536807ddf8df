#pragma once

// Halide drops a loop whose update it can prove to change nothing, and proves that as if floats
// were real numbers: a sum of x - x would lose its NaNs. It proves nothing of a veiled value.

#include <Halide.h>

namespace sylvite {

Halide::Expr Veil(const Halide::Expr& value);

// For a pipeline that has been lowered.
Halide::Internal::Stmt Unveil(const Halide::Internal::Stmt& body);

}  // namespace sylvite
