#pragma once

// Hides values from Halide's analyses until a pipeline is lowered.

#include <Halide.h>

namespace sylvite {

// Halide drops a loop whose update it can prove to change nothing, and proves that as if floats
// were real numbers: a sum of x - x would lose its NaNs. It proves nothing of a veiled value.
Halide::Expr Veil(const Halide::Expr& value);

// Halide bounds a value that no loop changes by the value itself, written out as a tree, which
// takes time exponential in its depth. This one is bounded by its type.
Halide::Expr VeilBounds(const Halide::Expr& value);

// For a pipeline that has been lowered.
Halide::Internal::Stmt Unveil(const Halide::Internal::Stmt& body);

}  // namespace sylvite
