#pragma once

// What each stage plans for where an extent is known only at run time.

#include <algorithm>
#include <cstdint>

#include "ir/dim.h"

namespace sylvite::typical {

// These two decide how results are rounded, so a new value changes the bits that users get.
inline constexpr int64_t kEinsumExtent = 64;  // For the order of an Einsum's products.
inline constexpr int64_t kImageSide = 48;     // For the size of Winograd's tiles.

// These two change only speed and memory.
inline constexpr int64_t kLoopExtent = 96;  // For default schedules.
inline constexpr int64_t kDimension = 64;   // For comparing the sizes of tensors.

}  // namespace sylvite::typical

namespace sylvite {

// The value where each symbol is as near to kDimension as it can be.
inline int64_t TypicalValue(const Dim& dim) {
  const auto typical = [](const Dim::Atom& symbol) {
    return Dim(std::clamp(typical::kDimension, symbol.range.min, symbol.range.max));
  };
  return Substitute(dim, typical).offset();
}

// The value for a batch of one: where each symbol is as small as it can be without being 0.
inline int64_t LeastNonZero(const Dim& dim) {
  const auto least = [](const Dim::Atom& symbol) {
    return Dim(std::max<int64_t>(symbol.range.min, 1));
  };
  return Substitute(dim, least).offset();
}

}  // namespace sylvite
