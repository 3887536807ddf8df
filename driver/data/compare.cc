#include "driver/data/compare.h"
#include "frontend/file/string_tensor.h"
#include "support/quote.h"

#include <cmath>
#include <format>

namespace sylvite {
namespace {

bool IsClose(const Tensor& got, const Tensor& want, int64_t index, const Tolerance& tolerance) {
  if (!IsFloat(want.dtype())) return got.IntAt(index) == want.IntAt(index);
  const double a = got.DoubleAt(index);
  const double b = want.DoubleAt(index);
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  // The default is finer than a bf16's last place. ONNX's own runner allows two of those instead.
  const bool is_too_fine = want.dtype() == DType::kBF16 && tolerance.rtol == Tolerance().rtol;
  const double rtol = is_too_fine ? 0x1p-6 : tolerance.rtol;
  return std::abs(a - b) <= tolerance.atol + rtol * std::abs(b);
}

std::string Coordinates(int64_t index, std::vector<int64_t> extents) {
  for (auto it = extents.rbegin(); it != extents.rend(); ++it) {
    const int64_t extent = *it;
    *it = index % extent;
    index /= extent;
  }
  return ToString(ToShape(extents));
}

// Over the finite elements.
double RelativeNorm(const Tensor& got, const Tensor& want) {
  double error = 0;
  double size = 0;
  for (int64_t i = 0; i < want.count(); ++i) {
    if (!std::isfinite(want.DoubleAt(i))) continue;
    error = std::hypot(error, got.DoubleAt(i) - want.DoubleAt(i));
    size = std::hypot(size, want.DoubleAt(i));
  }
  return error == 0 ? 0 : error / size;
}

}  // namespace

std::optional<std::string> FindDifference(const Tensor& got, const Tensor& want,
                                          const Tolerance& tolerance) {
  if (got.type() != want.type()) {
    return std::format("got {}, want {}", ToString(got.type()), ToString(want.type()));
  }
  int64_t first = 0;
  int64_t count = 0;
  for (int64_t i = 0; i < want.count(); ++i) {
    if (!IsClose(got, want, i, tolerance) && count++ == 0) first = i;
  }
  if (count > 0) {
    return std::format("at {}: got {}, want {} ({} of {} elements differ)",
                       Coordinates(first, want.extents()), ElementText(got, first),
                       ElementText(want, first), count, want.count());
  }
  if (tolerance.l2) {
    if (const double norm = RelativeNorm(got, want); !(norm <= *tolerance.l2)) {
      return std::format("the error is {:.3g} of the norm, and l2 allows {}", norm, *tolerance.l2);
    }
  }
  return std::nullopt;
}

std::string ElementText(const Tensor& tensor, int64_t index) {
  const DType dtype = tensor.dtype();
  if (dtype == DType::kString) return Quote(StringAt(tensor, index));
  if (dtype == DType::kF64) return std::format("{}", tensor.DoubleAt(index));
  if (IsFloat(dtype)) return std::format("{}", static_cast<float>(tensor.DoubleAt(index)));
  if (dtype == DType::kBool) return tensor.IntAt(index) != 0 ? "true" : "false";
  if (dtype == DType::kU64) return std::to_string(tensor.data<uint64_t>()[index]);
  return std::to_string(tensor.IntAt(index));
}

}  // namespace sylvite
