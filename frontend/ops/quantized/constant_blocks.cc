#include "frontend/ops/quantized/constant_blocks.h"

#include <optional>
#include <span>

namespace sylvite {

std::optional<BlockMatrix> PackConstants(const BlockMatrix::Form& form,
                                         const BlockMatrix::ColumnReader& read, const Value* scales,
                                         const Value* zeros, int usual_zero) {
  const int64_t blocks = form.blocks();
  const auto per_block = [&](const Value* value) -> std::optional<Tensor> {
    const auto* constant = value->From<Constant>();
    if (constant == nullptr) return std::nullopt;
    const Tensor& given = constant->value;
    const bool is_packed = given.dtype() == DType::kU8;
    const int64_t each = is_packed ? (blocks * form.bits + 7) / 8 : blocks;
    if (given.count() != form.columns * each) return std::nullopt;
    if (given.dtype() == DType::kF32 || IsHalf(given.dtype()))
      return given.Reshaped({form.columns, blocks});
    if (!is_packed && BitWidth(given.dtype()) >= 8) return std::nullopt;
    Tensor bytes(DType::kU8, {form.columns, blocks});
    const BlockMatrix::ColumnReader read_zeros = ReadCodes(given, form);
    for (int64_t column = 0; column < form.columns; ++column)
      read_zeros(column, std::span(bytes.mutable_data<uint8_t>() + column * blocks, blocks));
    return bytes;
  };
  if (!form.CanPack()) return std::nullopt;
  const std::optional<Tensor> all_scales = per_block(scales);
  const std::optional<Tensor> all_zeros =
      zeros != nullptr ? per_block(zeros) : Tensor::FromInts(DType::kU8, {}, {usual_zero});
  if (!all_scales || !all_zeros || !IsFloat(all_scales->dtype())) return std::nullopt;
  return BlockMatrix(form, read, *all_scales, *all_zeros);
}

BlockMatrix::ColumnReader ReadCodes(const Tensor& codes, const BlockMatrix::Form& form) {
  const int64_t apart = codes.dtype() == DType::kU8 ? form.bits : 8;
  const int mask = (1 << form.bits) - 1, sign = SignBitOf(codes.dtype());
  return [=](int64_t column, std::span<uint8_t> to) {
    const uint8_t* row = codes.data<uint8_t>() + column * (codes.count() / form.columns);
    for (size_t k = 0; k < to.size(); ++k)
      to[k] = (row[k * apart / 8] >> (k * apart % 8) & mask) ^ sign;
  };
}

int SignBitOf(DType dtype) {
  return dtype == DType::kI4 || dtype == DType::kI2 ? 1 << (BitWidth(dtype) - 1) : 0;
}

}  // namespace sylvite
