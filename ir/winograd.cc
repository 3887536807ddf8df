#include "ir/winograd.h"

#include <array>

namespace sylvite::winograd {
namespace {

using Taps = std::array<double, 3>;

// Row i evaluates the taps, as a polynomial, at point i, and divides by its distances to the rest.
std::vector<Taps> WeightMatrix(int side) {
  const std::vector<double> points = side == 4 ? std::vector<double>{0, 1, -1}
                                               : std::vector<double>{0, kNear, -kNear, kFar, -kFar};
  std::vector<Taps> rows;
  for (const double point : points) {
    double distances = 1;
    for (const double other : points) distances *= other == point ? 1 : point - other;
    rows.push_back({1 / distances, point / distances, point * point / distances});
  }
  rows.push_back({0, 0, 1});
  return rows;
}

}  // namespace

Tensor TransformWeights(const Tensor& weights, int side) {
  const std::vector<Taps> matrix = WeightMatrix(side);
  const int64_t filters = weights.count() / 9;
  Tensor transformed(DType::kF32, {side, side, weights.extents()[2], weights.extents()[3]});
  const auto* taps = weights.data<float>();
  auto* out = transformed.mutable_data<float>();
  std::vector<double> row(3 * filters);
  for (const Taps& down : matrix) {
    for (int64_t i = 0; i < 3 * filters; ++i) {
      row[i] =
          down[0] * taps[i] + down[1] * taps[3 * filters + i] + down[2] * taps[6 * filters + i];
    }
    for (const Taps& across : matrix) {
      for (int64_t i = 0; i < filters; ++i) {
        *out++ = static_cast<float>(across[0] * row[i] + across[1] * row[filters + i] +
                                    across[2] * row[2 * filters + i]);
      }
    }
  }
  return transformed;
}

}  // namespace sylvite::winograd
