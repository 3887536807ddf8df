#pragma once

// Elements in this machine's memory: their C++ types, conversions and copies.

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#include "ir/type.h"
#include "support/error.h"

namespace sylvite {

// Calls `visit` with a zero of the C++ type that holds `dtype`. A bool is a uint8_t.
template <typename Visit>
auto WithElementType(DType dtype, Visit visit) {
  switch (dtype) {
    case DType::kI8:
      return visit(int8_t{});
    case DType::kI16:
      return visit(int16_t{});
    case DType::kI32:
      return visit(int32_t{});
    case DType::kI64:
      return visit(int64_t{});
    case DType::kBool:
    case DType::kU8:
      return visit(uint8_t{});
    case DType::kU16:
      return visit(uint16_t{});
    case DType::kU32:
      return visit(uint32_t{});
    case DType::kU64:
      return visit(uint64_t{});
    case DType::kF32:
      return visit(float{});
    case DType::kF64:
      return visit(double{});
    default:
      break;
  }
  throw InternalError("arithmetic on the storage type {}", ToString(dtype));
}

// Calls `visit` with a zero of the unsigned type that is as wide as `dtype`.
template <typename Visit>
auto WithBitsType(DType dtype, Visit visit) {
  switch (ByteSize(dtype)) {
    case 1:
      return visit(uint8_t{});
    case 2:
      return visit(uint16_t{});
    case 4:
      return visit(uint32_t{});
    default:
      return visit(uint64_t{});
  }
}

// The Cast primitive, between numbers.
template <typename To, typename From>
To CastElement(From x) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(x)) return 0;
    if (x <= static_cast<From>(Limits::min())) return Limits::min();
    if (x >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(x);
}

// Of a dense tensor, in elements.
std::vector<int64_t> RowMajorStrides(const std::vector<int64_t>& extents);

// Copies a box of elements between two layouts, whose strides are in elements.
void CopyElements(DType dtype, const std::vector<int64_t>& extents, const std::byte* from,
                  const std::vector<int64_t>& from_strides, std::byte* to,
                  const std::vector<int64_t>& to_strides);

}  // namespace sylvite
