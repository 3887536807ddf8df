#pragma once

namespace sylvite {

// The instructions that a CPU has for adding products of narrow integers to 32-bit lanes. They are
// exact, so the choice among them changes no result.
struct IntegerUnit {
  // One product of 16-bit integers for each lane, at the cost of a float's.
  bool widens = false;
  // Two such products for each lane.
  bool pairs = false;
  // Four products of a byte and an i8 weight, if no weight's magnitude exceeds this.
  int quad_weight_limit = 0;
  bool quads_are_signed = false;  // Else the byte is a u8.
};

}  // namespace sylvite
