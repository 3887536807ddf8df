#pragma once

// How large a model may be. docs/guarantees.md states each limit.

#include <cstdint>
#include <format>
#include <stdexcept>
#include <utility>

namespace sylvite {

// With those of subgraphs, once functions are inlined.
inline constexpr int64_t kMostNodes = 1'000'000;
inline constexpr int kDeepestSubgraph = 64;
inline constexpr int kDeepestCall = 256;
inline constexpr int kHighestRank = 32;

// Where a rank or the length of a list is decided during the call, a node is compiled for each.
inline constexpr int64_t kLongestDynamicList = 8;
inline constexpr int64_t kMostVersions = 256;
// Constants that are computed while compiling may take so many bytes, and so many more for each
// byte that the model stores.
inline constexpr int64_t kFreeFoldedBytes = int64_t{512} << 20;
inline constexpr int64_t kFoldedPerStoredByte = 32;
inline constexpr int64_t kMostDenseBytes = int64_t{1} << 30;  // Of a sparse tensor.
inline constexpr size_t kMostFaultsNoted = 1000;

// Ends the import at once, where a UserError would let it go on to look for more faults.
class OverLimit : public std::runtime_error {
 public:
  template <typename... Args>
  explicit OverLimit(std::format_string<Args...> format, Args&&... args)
      : std::runtime_error(std::format(format, std::forward<Args>(args)...)) {}
};

// The limit is that on the formula of a size. See long_formulas.h.
class FormulaOverLimit : public OverLimit {
 public:
  using OverLimit::OverLimit;
};

}  // namespace sylvite
