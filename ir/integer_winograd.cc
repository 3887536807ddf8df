#include "ir/integer_winograd.h"

#include <algorithm>
#include <array>
#include <cstdlib>

namespace sylvite::integer_winograd {

bool IsExactFor(const Tensor& weights, int side) {
  std::vector<int64_t> most_sums(weights.extents().back());
  for (int64_t i = 0; i < weights.count(); ++i)
    most_sums[i % most_sums.size()] += int64_t{UINT8_MAX} * std::abs(weights.data<int8_t>()[i]);
  return std::ranges::all_of(
      most_sums, [&](int64_t sum) { return sum <= INT32_MAX >> UnscalingFor(side).shift; });
}

Tensor TransformWeights(const Tensor& weights, int side) {
  using Matrix = std::vector<std::array<int, 3>>;
  // A side of 6 leaves a factor of 4 in its last row to TransformSums, so that i16 is enough.
  const Matrix matrix =
      side == 4 ? Matrix{{2, 0, 0}, {1, 1, 1}, {1, -1, 1}, {0, 0, 2}}
                : Matrix{{6, 0, 0}, {-4, -4, -4}, {-4, 4, -4}, {1, 2, 4}, {1, -2, 4}, {0, 0, 6}};
  const int64_t filters = weights.count() / 9;
  Tensor transformed(DType::kI16, {side, side, weights.extents()[2], weights.extents()[3]});
  auto* out = transformed.mutable_data<int16_t>();
  for (int at = 0; at < side * side; ++at, out += filters) {
    for (int tap = 0; tap < 9; ++tap) {
      const int factor = matrix[at / side][tap / 3] * matrix[at % side][tap % 3];
      const int8_t* taps = weights.data<int8_t>() + tap * filters;
      for (int64_t i = 0; i < filters; ++i)
        out[i] = static_cast<int16_t>(out[i] + factor * taps[i]);
    }
  }
  return transformed;
}

}  // namespace sylvite::integer_winograd
