#include "driver/data/compare.h"
#include "frontend/file/string_tensor.h"
#include "support/quote.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace sylvite {
namespace {

bool IsClose(const Tensor& got, const Tensor& want, int64_t index, const Tolerance& tolerance,
             double slack) {
  if (want.dtype() == DType::kU8 || want.dtype() == DType::kI8)
    return std::abs(got.DoubleAt(index) - want.DoubleAt(index)) <= slack;
  if (!IsFloat(want.dtype())) return got.IntAt(index) == want.IntAt(index);
  const double a = got.DoubleAt(index);
  const double b = want.DoubleAt(index);
  if (!std::isfinite(a) || !std::isfinite(b)) return a == b || (std::isnan(a) && std::isnan(b));
  // The default is finer than a bf16's last place. ONNX's own runner allows two of those instead.
  const bool is_too_fine = want.dtype() == DType::kBF16 && tolerance.rtol == Tolerance().rtol;
  const double rtol = is_too_fine ? 0x1p-6 : tolerance.rtol;
  return std::abs(a - b) <= tolerance.atol + slack + rtol * std::abs(b);
}

std::string Coordinates(int64_t index, std::vector<int64_t> extents) {
  for (auto it = extents.rbegin(); it != extents.rend(); ++it) {
    const int64_t extent = *it;
    *it = index % extent;
    index /= extent;
  }
  return ToString(ToShape(extents));
}

}  // namespace

Deviation MeasureDeviation(const Tensor& got, const Tensor& want) {
  Deviation deviation;
  double error = 0, size = 0;
  for (int64_t i = 0; i < want.count(); ++i) {
    const double wanted = want.DoubleAt(i), difference = std::abs(got.DoubleAt(i) - wanted);
    if (!std::isfinite(wanted)) continue;
    error = std::hypot(error, difference);
    size = std::hypot(size, wanted);
    deviation.greatest =
        std::isnan(difference) ? difference : std::max(deviation.greatest, difference);
    deviation.peak = std::max(deviation.peak, std::abs(wanted));
  }
  deviation.of_norm = error == 0 ? 0 : error / size;
  return deviation;
}

std::optional<std::string> FindDifference(const Tensor& got, const Tensor& want,
                                          const Tolerance& tolerance) {
  if (got.type() != want.type()) {
    return std::format("got {}, want {}", ToString(got.type()), ToString(want.type()));
  }
  const bool is_measured =
      want.dtype() != DType::kString && (tolerance.l2 || tolerance.of_peak > 0);
  const Deviation deviation = is_measured ? MeasureDeviation(got, want) : Deviation();
  int64_t first = 0;
  int64_t count = 0;
  for (int64_t i = 0; i < want.count(); ++i) {
    if (!IsClose(got, want, i, tolerance, tolerance.of_peak * deviation.peak) && count++ == 0)
      first = i;
  }
  if (count > 0) {
    return std::format("at {}: got {}, want {} ({} of {} elements differ)",
                       Coordinates(first, want.extents()), ElementText(got, first),
                       ElementText(want, first), count, want.count());
  }
  if (tolerance.l2 && !(deviation.of_norm <= *tolerance.l2)) {
    return std::format("the error is {:.3g} of the norm, and l2 allows {}", deviation.of_norm,
                       *tolerance.l2);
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
