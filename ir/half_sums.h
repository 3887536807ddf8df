#pragma once

// How a product of f16 is summed. Its terms go in stretches of equal length. Each stretch starts
// from zero and takes multiply-adds that round once to f16, and the stretches are added in f32. The
// error of a sum in f16 alone would grow with the root of its length.

#include <cstdint>
#include <span>

#include "ir/ops.h"

namespace sylvite {

// The extents of the axes that a MatMul, Conv or Winograd sums over, from its right operand's
// shape.
Shape TermsOf(const Op& product, const Shape& right);

// The length of a stretch: whole inner axes of the terms, times a divisor of the next. So it is a
// loop however the operands lie. It is 0 if there is none that is worth summing in f16.
int64_t StretchOf(const Shape& terms);

// One such sum, for the evaluator. The factors are values of f16.
class HalfSum {
 public:
  explicit HalfSum(int64_t stretch) : stretch_(stretch) {}

  void Add(float a, float b);
  float total() const { return total_; }

 private:
  int64_t stretch_, terms_ = 0;
  _Float16 part_ = 0;
  float total_ = -0.0F;  // Adding to this changes nothing, not even a zero's sign.
};

}  // namespace sylvite
