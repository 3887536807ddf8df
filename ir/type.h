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
};

int ByteSize(DType dtype);
bool IsFloat(DType dtype);
bool IsInteger(DType dtype);  // Not bool.
bool IsSignedInteger(DType dtype);
// f16 and bf16 can be moved, selected and bitcast, and nothing else: see Convert in math.h.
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
