#include <cmath>
#include <cstdint>

#include "ir/evaluator/primitives.h"

namespace sylvite {

Tensor Compute(const BlockMatMul& op, const Tensors& in, const Ints& extents) {
  using enum BlockMatMul::Operand;
  constexpr int64_t kPanel = BlockMatMul::kPanel;
  const Tensor left = Compute(Cast{DType::kF32}, {in[kLeft]}, in[kLeft].extents());
  const Tensor zeros = Compute(Cast{DType::kF32}, {in[kZeros]}, in[kZeros].extents());
  const int64_t depth = left.extents().back(), blocks = depth / op.block;
  const auto sum = [&](int64_t row, int64_t column) {
    const auto at = [&](int64_t index, int64_t count) {
      return (column / kPanel * count + index) * kPanel + column % kPanel;
    };
    const auto code = [&](int64_t k) {
      const int64_t word = at(k / op.terms_per_word(), depth / op.terms_per_word());
      return static_cast<float>(in[kWords].data<uint32_t>()[word] >> op.ShiftOf(k) &
                                ((1U << op.bits) - 1));
    };
    const float* x = left.data<float>() + row * depth;
    float total = 0;
    for (int64_t block = 0; block < blocks; ++block) {
      const float scale = in[kScales].data<float>()[at(block, blocks)];
      const float zero = zeros.data<float>()[at(block, blocks)];
      const int64_t first = block * op.block, end = first + op.block;
      if (in.size() <= kLeftScales) {
        for (int64_t k = first; k < end; ++k)
          total = std::fma(x[k], (code(k) - zero) * scale, total);
        continue;
      }
      const int64_t of_left = row * blocks + block;
      int64_t exact = -static_cast<int64_t>(zero) * in[kLeftSums].IntAt(of_left);
      for (int64_t k = first; k < end; ++k) exact += static_cast<int64_t>(x[k] * code(k));
      total = std::fma(static_cast<float>(exact), in[kLeftScales].data<float>()[of_left] * scale,
                       total);
    }
    return total;
  };
  Tensor result(DType::kF32, extents);
  for (int64_t i = 0; i < result.count(); ++i)
    result.mutable_data<float>()[i] = sum(i / op.columns, i % op.columns);
  return result;
}

}  // namespace sylvite
