#include "ir/half_sums.h"

#include <algorithm>
#include <cmath>
#include <ranges>
#include <utility>
#include <variant>

namespace sylvite {
namespace {

// Ending a stretch costs about seven terms. One of this length is off by about 0.13%.
constexpr double kBestStretch = 72;
constexpr int64_t kShortestStretch = 16, kLongestStretch = 160;

}  // namespace

Shape TermsOf(const Op& product, const Shape& right) {
  return {std::holds_alternative<Conv>(product) ? right.begin() : right.end() - 2, right.end() - 1};
}

int64_t StretchOf(const Shape& terms) {
  const int64_t length = Product(terms).constant().value_or(0);
  const auto distance = [](int64_t stretch) {
    return std::abs(std::log(static_cast<double>(stretch) / kBestStretch));
  };
  int64_t best = 0, inner = 1;
  if (length == 0) return 0;
  for (const Dim& extent : terms | std::views::reverse) {
    for (int64_t count = 1; count <= kLongestStretch / inner; ++count) {
      const int64_t stretch = inner * count;
      if (extent.offset() % count != 0 || stretch < std::min(kShortestStretch, length)) continue;
      if (best == 0 || distance(stretch) < distance(best)) best = stretch;
    }
    inner *= extent.offset();
  }
  return best;
}

void HalfSum::Add(float a, float b) {
  // Where this sum is not exact in f64, it is too far from a tie of f16 for that to matter.
  part_ = static_cast<_Float16>(double{a} * b + static_cast<double>(part_));
  if (++terms_ % stretch_ == 0) total_ += static_cast<float>(std::exchange(part_, 0));
}

}  // namespace sylvite
