#include "runtime/routines.h"

namespace sylvite {
namespace {

// By elimination with partial pivoting, in place.
double Determinant(double* matrix, int64_t n) {
  double product = 1;
  for (int64_t k = 0; k < n; ++k) {
    double* top = matrix + k * n;
    double* best = top;
    for (int64_t i = k + 1; i < n; ++i) {
      double* row = matrix + i * n;
      if (__builtin_fabs(row[k]) > __builtin_fabs(best[k]) || __builtin_isnan(row[k])) best = row;
    }
    if (best != top) {
      product = -product;
      for (int64_t j = k; j < n; ++j) {
        const double moved = top[j];
        top[j] = best[j];
        best[j] = moved;
      }
    }
    if (top[k] == 0) return 0;
    product *= top[k];
    for (int64_t i = k + 1; i < n; ++i) {
      double* row = matrix + i * n;
      const double factor = row[k] / top[k];
      for (int64_t j = k + 1; j < n; ++j) row[j] -= factor * top[j];
    }
  }
  return product;
}

}  // namespace
}  // namespace sylvite

void SylviteDeterminant(void* const* buffers, const int64_t* arguments) {
  const auto* matrices = static_cast<const double*>(buffers[0]);
  auto* determinants = static_cast<double*>(buffers[1]);
  auto* scratch = static_cast<double*>(buffers[2]);
  const int64_t n = arguments[1];
  for (int64_t i = 0; i < arguments[0]; ++i) {
    for (int64_t j = 0; j < n * n; ++j) scratch[j] = *matrices++;
    determinants[i] = sylvite::Determinant(scratch, n);
  }
}
