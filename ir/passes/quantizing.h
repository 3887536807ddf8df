#pragma once

// The form in which importers spell quantising: clamp a float, round it into the low bits of a sum,
// add the zero point and narrow.

#include <cstdint>
#include <optional>

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// Adding this to a float of under 2^22 rounds it, and adds the integer to the bits of this.
inline constexpr double kRoundingShifter = 0x1.8p23;

// The bytes are clamp(round(steps), least, most) + zero.
struct Quantizing {
  const Value* steps;
  const Value* bits;  // Of the sum.
  int64_t least, most, zero;
};

// Nothing unless the bytes are made so, with constants for which nothing wraps.
std::optional<Quantizing> MatchQuantizing(const Value* bytes);

// The same form, for bytes of `dtype`.
const Value* Spell(Builder& b, const Quantizing& form, DType dtype);

}  // namespace sylvite
