#pragma once

// Winograd's method for bytes. It is exact, so it needs no test of a tile and no direct sum.
//
// The transformed inputs and weights fit i16. The weights are scaled to be whole, so the
// transformed sums are a multiple of the true ones. They may wrap at 32 bits. A side of 4
// interpolates at 0, ±1 and infinity, and a side of 6 also at ±2.

#include <cstdint>
#include <vector>

#include "ir/tensor.h"

namespace sylvite::integer_winograd {

// A transformed sum times `inverse`, which wraps, and shifted right by `shift` is the true one.
struct Unscaling {
  uint32_t inverse;
  int shift;
};

// The multiples are 2 * 2, and 24 * 24 = 9 * 64.
constexpr Unscaling UnscalingFor(int side) {
  constexpr uint32_t kInverseOf9 = 0x38e38e39;
  return side == 4 ? Unscaling{1, 2} : Unscaling{kInverseOf9, 6};
}

template <typename T>
std::vector<T> TransformInputs(const std::vector<T>& d) {
  if (d.size() == 4) return {d[0] - d[2], d[1] + d[2], d[2] - d[1], d[3] - d[1]};
  const T near_even = d[4] - 4 * d[2], near_odd = d[3] - 4 * d[1];
  const T far_even = d[4] - d[2], far_odd = d[3] - d[1];
  return {4 * (d[0] - d[2]) + far_even, near_even + near_odd,   near_even - near_odd,
          far_even + 2 * far_odd,       far_even - 2 * far_odd, d[5] - d[3] - 4 * far_odd};
}

template <typename T>
std::vector<T> TransformSums(const std::vector<T>& m) {
  const T near_even = m[1] + m[2], near_odd = m[1] - m[2];
  if (m.size() == 4) return {m[0] + near_even, near_odd + m[3]};
  const T far_even = m[3] + m[4], far_odd = m[3] - m[4];
  return {m[0] + near_even + far_even, near_odd + 2 * far_odd, near_even + 4 * far_even,
          near_odd + 8 * far_odd + 4 * m[5]};
}

// Whether every sum of these i8 weights and any bytes survives the scaling.
bool IsExactFor(const Tensor& weights, int side);

// From i8[3, 3, input channels, output channels] to i16.
Tensor TransformWeights(const Tensor& weights, int side);

}  // namespace sylvite::integer_winograd
