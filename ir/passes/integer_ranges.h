#pragma once

// What can be known of the integers that quantised products multiply.

#include <optional>

#include "ir/graph.h"

namespace sylvite {

// f32 holds every integer up to this.
inline constexpr double kExactInF32 = 1 << 24;

// Whether only casts, views and subtractions lead to it from constants. Quantised weights less
// their zero points are left in that form, since folding would widen them.
bool IsMadeOfConstants(const Value* value);
// The elements of such a value.
Tensor Evaluated(const Value* value);

// Nothing unless the integers started from 16 bits or fewer, and still fit them.
std::optional<Interval> RangeOf(const Value* value);
Interval RangeOf(const Tensor& integers);
// Whether the floats are, or are a view of, such integers times a scale.
bool IsDequantized(const Value* floats);

// No element's magnitude exceeds this. The integers must have a range.
int64_t MagnitudeOf(const Value* integers);

// No sum of a MatMul or a Conv with this right operand exceeds this, if no term exceeds
// `most_term`.
double MostSum(const Op& op, const Value* right, int64_t most_term);

// Constant weights of even depth are multiplied as integers on every target, since most have an
// instruction that takes neighbouring terms together.
bool FavoursIntegers(const Value* weights);

}  // namespace sylvite
