// The second method of Wu, Lin and Weng for coupling pairwise probabilities: it minimises p'Qp,
// where p sums to 1, one coordinate at a time.

#include "runtime/ml_routines.h"

#pragma clang fp contract(off)

namespace sylvite {
namespace {

void FillQ(const float* pairs, int64_t k, float* q) {
  for (int64_t i = 0; i < k; ++i) q[i * k + i] = 0;
  for (int64_t i = 0; i < k; ++i) {
    for (int64_t j = i + 1; j < k; ++j) {
      const float wins = *pairs++;
      const float loses = 1 - wins;
      q[i * k + i] += loses * loses;
      q[j * k + j] += wins * wins;
      q[i * k + j] = q[j * k + i] = -wins * loses;
    }
  }
}

void Minimize(const float* q, int64_t k, float* p, float* qp) {
  // The result is only this exact, so it matches LIBSVM's only by stopping where that does.
  constexpr int kMostSweeps = 100;
  const float tolerance = 0.005f / static_cast<float>(k);
  for (int64_t i = 0; i < k; ++i) p[i] = 1 / static_cast<float>(k);
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
    float value = 0;
    for (int64_t i = 0; i < k; ++i) {
      qp[i] = 0;
      for (int64_t j = 0; j < k; ++j) qp[i] += q[i * k + j] * p[j];
      value += p[i] * qp[i];
    }
    int64_t settled = 0;
    while (settled < k && __builtin_fabsf(qp[settled] - value) < tolerance) ++settled;
    if (settled == k) return;
    for (int64_t i = 0; i < k; ++i) {
      const float* row = q + i * k;
      const float step = (value - qp[i]) / row[i];
      const float sum = 1 + step;
      p[i] += step;
      value = (value + step * (step * row[i] + 2 * qp[i])) / sum / sum;
      for (int64_t j = 0; j < k; ++j) {
        qp[j] = (qp[j] + step * row[j]) / sum;
        p[j] /= sum;
      }
    }
  }
}

}  // namespace
}  // namespace sylvite

void SylviteCouplePairs(void* const* buffers, const int64_t* arguments) {
  const int64_t k = arguments[1];
  auto* q = static_cast<float*>(buffers[2]);
  for (int64_t row = 0; row < arguments[0]; ++row) {
    sylvite::FillQ(static_cast<const float*>(buffers[0]) + row * (k * (k - 1) / 2), k, q);
    sylvite::Minimize(q, k, static_cast<float*>(buffers[1]) + row * k, q + k * k);
  }
}
