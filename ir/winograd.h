#pragma once

// The arithmetic of the Winograd primitive, written once for the evaluator and for kernels.
//
// Tiles of results start at the origin. A tile's side-by-side inputs, with zeros outside the image,
// go through TransformInputs down each column and then along each row. At each of the positions,
// the products with the weights are summed over the input channels as MatMul does it. The sums go
// through TransformSums, again by columns and then by rows.
//
// Every result of a tile thereby carries rounding errors from all of its inputs, even those outside
// its own window. So only a tile that IsLevel is computed in this way. Any other is summed
// directly, as Conv does it.
//
// A tile of f16 has a side of 4, at which no result reads an input outside its window, so it needs
// no test. Its inputs are rounded to f16 after each pass. Its sums stay in f32 from the last
// stretch on, and each result is rounded once.
//
// A side of 4 interpolates at 0, 1, -1 and infinity. One of 6 uses 0, ±kNear, ±kFar and infinity,
// which round less than the usual ±1 and ±2, and whose powers f32 holds exactly.

#include <vector>

#include "ir/tensor.h"

namespace sylvite::winograd {

inline constexpr float kNear = 0.625F;
inline constexpr float kFar = 1.5F;
inline constexpr float kNear2 = kNear * kNear;
inline constexpr float kFar2 = kFar * kFar;

// A peak is the greatest magnitude among some inputs, in any channel, as the bits of an f32. Those
// order as the magnitudes do, with NaN highest. `highest` is the peak of a whole tile, and `lowest`
// is the least peak of the window of one of its results.
template <typename Bits>
auto IsLevel(const Bits& lowest, const Bits& highest) {
  constexpr int kTimes32 = 5 << 23;
  constexpr int kFarFromOverflow = (127 + 64) << 23;  // 2^64.
  return highest < kFarFromOverflow && highest - kTimes32 <= lowest && (lowest > 0 || highest == 0);
}

// `fma` takes a float and two of T.
template <typename T, typename Fma>
std::vector<T> TransformInputs(const std::vector<T>& d, Fma fma) {
  if (d.size() == 4) return {d[2] - d[0], d[2] + d[1], d[2] - d[1], d[3] - d[1]};
  auto end = [&](size_t i) {
    return fma(kNear2 * kFar2, d[i], fma(-kNear2 - kFar2, d[i + 2], d[i + 4]));
  };
  const T near_even = fma(-kFar2, d[2], d[4]), near_odd = fma(-kFar2, d[1], d[3]);
  const T far_even = fma(-kNear2, d[2], d[4]), far_odd = fma(-kNear2, d[1], d[3]);
  return {end(0),
          fma(kNear, near_odd, near_even),
          fma(-kNear, near_odd, near_even),
          fma(kFar, far_odd, far_even),
          fma(-kFar, far_odd, far_even),
          end(1)};
}

// Gives `step` results, each of which weighs the sums by one more power of their points.
template <typename T, typename Fma>
std::vector<T> TransformSums(const std::vector<T>& m, int step, Fma fma) {
  const T near_even = m[1] + m[2], near_odd = m[1] - m[2];
  if (m.size() == 4 && step == 2) return {m[0] + near_even, near_odd + m[3]};
  if (m.size() == 4) return {m[0] + near_even, near_odd, near_even + m[3]};
  const T far_even = m[3] + m[4], far_odd = m[3] - m[4];
  std::vector<T> results = {m[0] + near_even + far_even};
  float near_power = 1, far_power = 1;
  for (int i = 1; i < step; ++i) {
    near_power *= kNear;
    far_power *= kFar;
    const T& near = i % 2 == 0 ? near_even : near_odd;
    results.push_back(fma(far_power, i % 2 == 0 ? far_even : far_odd,
                          i + 1 < step ? near * near_power : fma(near_power, near, m[5])));
  }
  return results;
}

// From a Conv's f32 weights, [taps, taps, input channels, output channels].
Tensor TransformWeights(const Tensor& weights, int side);

}  // namespace sylvite::winograd
