#pragma once

// A size is a formula over the inputs' dimensions, which each node of a chain may double in length.
// Whole formulas let a caller know the outputs' shapes and the workspace before the call, so the
// import keeps them if it can. If one grows too long it starts again, and shortens them as it goes.

#include "ir/builder.h"

namespace sylvite {

// Throws LongFormula if the value's size, or an element, is too long to build on.
void RequireShortFormulas(const Value* value);

// The same value, with symbols that are computed at run time in place of all but short formulas.
const Value* ShortenFormulas(Builder& b, const Value* value);

}  // namespace sylvite
