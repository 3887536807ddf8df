#include "ir/type.h"

namespace sylvite {
namespace {

struct DTypeRow {
  std::string_view name;
  int bytes;
};

// In the order of DType.
constexpr DTypeRow kDTypes[] = {{"bool", 1}, {"i8", 1},  {"i16", 2}, {"i32", 4}, {"i64", 8},
                                {"u8", 1},   {"u16", 2}, {"u32", 4}, {"u64", 8}, {"f16", 2},
                                {"bf16", 2}, {"f32", 4}, {"f64", 8}};

}  // namespace

int ByteSize(DType dtype) { return kDTypes[static_cast<int>(dtype)].bytes; }

bool IsFloat(DType dtype) { return dtype >= DType::kF16 && dtype <= DType::kF64; }

bool IsInteger(DType dtype) { return dtype >= DType::kI8 && dtype <= DType::kU64; }

bool IsSignedInteger(DType dtype) { return dtype >= DType::kI8 && dtype <= DType::kI64; }

bool IsStorageOnly(DType dtype) { return dtype == DType::kF16 || dtype == DType::kBF16; }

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
