#include "ir/type.h"

namespace sylvite {
namespace {

struct DTypeRow {
  std::string_view name;
  int bits;
};

// In the order of DType.
constexpr DTypeRow kDTypes[] = {
    {"bool", 8},   {"i8", 8},         {"i16", 16},   {"i32", 32},     {"i64", 64},
    {"u8", 8},     {"u16", 16},       {"u32", 32},   {"u64", 64},     {"f16", 16},
    {"bf16", 16},  {"f32", 32},       {"f64", 64},   {"f8e4m3fn", 8}, {"f8e4m3fnuz", 8},
    {"f8e5m2", 8}, {"f8e5m2fnuz", 8}, {"f8e8m0", 8}, {"f6e2m3", 6},   {"f6e3m2", 6},
    {"f4e2m1", 4}, {"i4", 4},         {"u4", 4},     {"i2", 2},       {"u2", 2},
    {"string", 64}};

}  // namespace

int ByteSize(DType dtype) { return (BitWidth(dtype) + 7) / 8; }

int BitWidth(DType dtype) { return kDTypes[static_cast<int>(dtype)].bits; }

bool IsFloat(DType dtype) { return dtype >= DType::kF16 && dtype <= DType::kF4E2M1; }

bool IsInteger(DType dtype) { return dtype >= DType::kI8 && dtype <= DType::kU64; }

bool IsSignedInteger(DType dtype) { return dtype >= DType::kI8 && dtype <= DType::kI64; }

bool IsStorageOnly(DType dtype) {
  return dtype == DType::kF16 || dtype == DType::kBF16 || dtype > DType::kF64;
}

std::string_view ToString(DType dtype) { return kDTypes[static_cast<int>(dtype)].name; }

std::string ToString(const Type& type) {
  return std::string(ToString(type.dtype)) + ToString(type.shape);
}

std::optional<std::vector<int64_t>> StaticExtents(const Shape& shape) {
  std::vector<int64_t> extents;
  for (const Dim& dim : shape) {
    if (!dim.constant()) return std::nullopt;
    extents.push_back(dim.offset());
  }
  return extents;
}

Shape ToShape(const std::vector<int64_t>& extents) { return {extents.begin(), extents.end()}; }

}  // namespace sylvite
