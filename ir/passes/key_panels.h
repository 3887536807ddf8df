#pragma once

#include "ir/builder.h"

namespace sylvite {

// Layouts for short tiles of attention, in which no kernel copies an operand or splits a cache
// line.

// `queries` times `keys`, whose number of columns is static. The keys are copied into panels once,
// by `outer`, and each row of the result starts at a cache line.
const Value* MultiplyByPanels(Builder& outer, Builder& inner, const Value* queries,
                              const Value* keys);

// The same matrix, stored so that each row starts at a cache line.
const Value* WithAlignedRows(Builder& b, const Value* matrix);

}  // namespace sylvite
