#pragma once

#include "frontend/file/model.h"
#include "ir/builder.h"

namespace sylvite {

// The part of `x` that the output's subscript names, as NumPy would take it. An entry is an index,
// START:END, START:END:STEP with a positive step, or "...". The declared shape is changed to match.
// Throws UserError.
const Value* TakeSubscript(Builder& b, const Value* x, Declaration& output);

}  // namespace sylvite
