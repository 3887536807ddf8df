#pragma once

// What each stage plans for where an extent is known only at run time.

#include <cstdint>

namespace sylvite::typical {

// These two decide how results are rounded, so a new value changes the bits that users get.
inline constexpr int64_t kEinsumExtent = 64;  // For the order of an Einsum's products.
inline constexpr int64_t kImageSide = 48;     // For the size of Winograd's tiles.

// These two change only speed and memory.
inline constexpr int64_t kLoopExtent = 96;  // For default schedules.
inline constexpr int64_t kDimension = 64;   // For comparing the sizes of tensors.

}  // namespace sylvite::typical
