#pragma once

// The functions of Fn on one element, free of C++'s undefined cases.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <type_traits>

namespace sylvite::scalar {

// The type in which T's arithmetic wraps, if it is an integer.
template <typename T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;

template <typename T>
T Add(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) + static_cast<Wrapping<T>>(b));
}

template <typename T>
T Sub(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) - static_cast<Wrapping<T>>(b));
}

template <typename T>
T Mul(T a, T b) {
  return static_cast<T>(static_cast<Wrapping<T>>(a) * static_cast<Wrapping<T>>(b));
}

template <typename T>
T Div(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    if (b == 0) return 0;
    if (std::is_signed_v<T> && b == static_cast<T>(-1)) return Sub<T>(0, a);
  }
  return static_cast<T>(a / b);
}

template <typename T>
T Min(T a, T b) {
  return b < a || std::isnan(b) ? b : a;
}

template <typename T>
T Max(T a, T b) {
  return b > a || std::isnan(b) ? b : a;
}

template <typename T>
T MultiplyAdd(T a, T b, T c) {
  if constexpr (std::is_integral_v<T>) {
    return Add(Mul(a, b), c);
  } else {
    return std::fma(a, b, c);
  }
}

template <typename T>
T Shl(T a, T b) {
  uint64_t count = static_cast<std::make_unsigned_t<T>>(b);
  return count >= 8 * sizeof(T) ? 0 : static_cast<T>(static_cast<uint64_t>(a) << count);
}

template <typename T>
T Shr(T a, T b) {
  uint64_t count = static_cast<std::make_unsigned_t<T>>(b);
  if (std::is_unsigned_v<T> && count >= 8 * sizeof(T)) return 0;
  return static_cast<T>(a >> std::min<uint64_t>(count, 8 * sizeof(T) - 1));
}

}  // namespace sylvite::scalar
