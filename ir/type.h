#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/dim.h"

namespace sylvite {

// A bool is stored as one byte, and any byte but zero is true.
enum class DType : uint8_t {
  kBool,
  kI8,
  kI16,
  kI32,
  kI64,
  kU8,
  kU16,
  kU32,
  kU64,
  kF16,
  kBF16,
  kF32,
  kF64,
  // Each of these takes one byte. One of under 8 bits lies in the low ones; the rest mean nothing.
  kF8E4M3FN,
  kF8E4M3FNUZ,
  kF8E5M2,
  kF8E5M2FNUZ,
  kF8E8M0,
  kF6E2M3,
  kF6E3M2,
  kF4E2M1,
  kI4,
  kU4,
  kI2,
  kU2,
  kString,  // Eight bytes that stand for a string, which the frontend keeps apart.
};

int ByteSize(DType dtype);
int BitWidth(DType dtype);
bool IsFloat(DType dtype);
bool IsInteger(DType dtype);  // Of 8 bits or more, so not bool.
bool IsSignedInteger(DType dtype);
inline bool IsHalf(DType dtype) { return dtype == DType::kF16 || dtype == DType::kBF16; }
// Importers do no arithmetic in f16, bf16 and the types after f64: see Convert in math.h.
bool IsStorageOnly(DType dtype);
std::string_view ToString(DType dtype);  // As in "f32".

// A dense row-major tensor. Its rank is static.
struct Type {
  DType dtype;
  Shape shape;

  int rank() const { return static_cast<int>(shape.size()); }
  Dim count() const { return Product(shape); }
  Dim bytes() const { return count() * ByteSize(dtype); }
  bool operator==(const Type&) const = default;
};

std::string ToString(const Type& type);  // As in "f32[2,n]".

std::optional<std::vector<int64_t>> StaticExtents(const Shape& shape);
Shape ToShape(const std::vector<int64_t>& extents);

}  // namespace sylvite
