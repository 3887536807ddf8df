#include "ir/winograd.h"

#include <algorithm>

namespace sylvite::winograd {
namespace {

using Taps = std::vector<double>;

// Row i evaluates the taps, as a polynomial, at point i, and divides by its distances to the rest.
std::vector<Taps> WeightMatrix(int side, int64_t taps) {
  const std::vector<double> points = side == 4 ? std::vector<double>{0, 1, -1}
                                               : std::vector<double>{0, kNear, -kNear, kFar, -kFar};
  std::vector<Taps> rows;
  for (const double point : points) {
    double distances = 1;
    for (const double other : points) distances *= other == point ? 1 : point - other;
    Taps& row = rows.emplace_back();
    for (double power = 1; std::ssize(row) < taps; power *= point) row.push_back(power / distances);
  }
  rows.emplace_back(taps).back() = 1;
  return rows;
}

// Adds up the lines, which are each as long as `sum`, with these factors.
template <typename T>
void Combine(const Taps& factors, const T* lines, std::vector<double>& sum) {
  std::ranges::fill(sum, -0.0);
  for (const double factor : factors) {
    for (double& element : sum) element += factor * *lines++;
  }
}

}  // namespace

Tensor TransformWeights(const Tensor& weights, int side) {
  const int64_t taps = weights.extents()[0], filters = weights.count() / (taps * taps);
  const std::vector<Taps> matrix = WeightMatrix(side, taps);
  Tensor transformed(DType::kF32, {side, side, weights.extents()[2], weights.extents()[3]});
  auto* out = transformed.mutable_data<float>();
  std::vector<double> row(taps * filters), point(filters);
  for (const Taps& down : matrix) {
    Combine(down, weights.data<float>(), row);
    for (const Taps& across : matrix) {
      Combine(across, row.data(), point);
      out = std::ranges::transform(point, out, [](double x) { return static_cast<float>(x); }).out;
    }
  }
  return transformed;
}

}  // namespace sylvite::winograd
