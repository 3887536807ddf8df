#include "ir/block_matrix.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "ir/evaluate.h"
#include "ir/math.h"
#include "ir/math/formula.h"

namespace sylvite {
namespace {

constexpr int64_t kPanel = BlockMatMul::kPanel;

// From [columns, blocks]. The columns beyond the last are zeros.
Tensor InPanels(const Tensor& parameters) {
  const int64_t columns = parameters.extents()[0], blocks = parameters.extents()[1];
  const int64_t panels = (columns + kPanel - 1) / kPanel;
  const Tensor whole = EvaluateOp(Pad{{0, 0}, {panels * kPanel - columns, 0}},
                                  {parameters, Tensor(parameters.dtype(), {})});
  return whole.Strided({panels, blocks, kPanel}, {kPanel * blocks, 1, blocks}, 0);
}

// Scales are a fifth of 4-bit weights. Those of a model that was trained in halves often fit one.
Tensor Narrowest(const Tensor& scales) {
  if (scales.dtype() != DType::kF32) return scales;
  const std::span bits(scales.data<uint32_t>(), scales.count());
  if (std::ranges::all_of(bits, [](uint32_t word) { return (word & 0xffff) == 0; })) {
    Tensor halves(DType::kBF16, scales.extents());
    std::ranges::transform(bits, halves.mutable_data<uint16_t>(),
                           [](uint32_t word) { return word >> 16; });
    return halves;
  }
  const Tensor halves = EvaluateOp(Cast{DType::kF16}, {scales});
  return EvaluateOp(Cast{DType::kF32}, {halves}) == scales ? halves : scales;
}

// One zero stands for all, if they are equal.
Tensor PackZeros(Tensor zeros) {
  if (IsHalf(zeros.dtype())) zeros = EvaluateOp(Cast{DType::kF32}, {zeros});
  const Tensor first = zeros.Strided({}, {}, 0);
  const bool are_equal =
      first.Strided(zeros.extents(), Ints(zeros.extents().size(), 0), 0) == zeros;
  return are_equal ? first : InPanels(zeros);
}

// The operands that follow from rounding each block of `left` to -127..127.
struct RoundedBlocks {
  const Value *integers, *scales, *sums;
};

RoundedBlocks RoundBlocks(Builder& b, const Value* left, int64_t block) {
  constexpr double kLargest = 127;
  Shape per_block = left->shape();
  per_block.back() = FloorDiv(per_block.back(), block);
  Shape by_blocks = per_block;
  by_blocks.emplace_back(block);
  const int64_t last = left->rank();
  const Formula x(b, b.Emit(Reshape{by_blocks}, {left}));
  // The bits of magnitudes are ordered as those are, with NaN on top, and integers compare faster.
  const Formula top =
      Formula(b, b.Emit(Reduce{Fn::kMax, last}, {Magnitude(x).Bits().value()})).As(DType::kF32);
  const Formula scale = top / kLargest;
  const Formula inverse = AtMost(1.0 / scale, std::numeric_limits<float>::max());
  // A block that is not finite gives NaN through its scale, so its integers may as well be zeros.
  const Formula steps = Select(scale < HUGE_VAL, x * inverse, 0);
  // The sum is rounded to even, and its low bits are the integer's.
  const Formula integers = (steps + 0x1.8p23).Bits().To(DType::kI8);
  const Value* whole = b.Emit(Reshape{left->shape()}, {integers.value()});
  const Value* sums = b.Emit(Reduce{Fn::kAdd, last}, {integers.To(DType::kI32).value()});
  return {whole, b.Emit(Reshape{per_block}, {scale.value()}), b.Emit(Reshape{per_block}, {sums})};
}

}  // namespace

BlockMatrix::BlockMatrix(const Form& form, const ColumnReader& read, const Tensor& scales,
                         const Tensor& zeros)
    : op_{form.bits, form.block, form.columns},
      depth_(form.depth),
      scales_(Narrowest(InPanels(scales))),
      zeros_(PackZeros(zeros)) {
  std::vector<uint8_t> codes(form.blocks() * form.block);
  const int64_t per_word = op_.terms_per_word(), words = std::ssize(codes) / per_word;
  words_ = Tensor(DType::kU32, {scales_.extents()[0], words, kPanel});
  for (int64_t column = 0; column < form.columns; ++column) {
    read(column, std::span(codes).first(depth_));
    uint32_t* to = words_.mutable_data<uint32_t>() + column / kPanel * words * kPanel;
    for (int64_t word = 0; word < words; ++word) {
      uint32_t packed = 0;
      for (int64_t term = 0; term < per_word; ++term)
        packed |= uint32_t{codes[word * per_word + term]} << (term % 4 * 8 + term / 4 * form.bits);
      to[word * kPanel + column % kPanel] = packed;
    }
  }
}

const Value* BlockMatrix::Multiply(Builder& b, const Value* left, bool may_round_left) const {
  Pad to_blocks{Shape(left->rank(), 0), Shape(left->rank(), 0)};
  to_blocks.after.back() = RoundUp(depth_, op_.block) - depth_;
  const Value* scales = Convert(b, b.Literal(scales_), DType::kF32);
  Values operands = {b.Emit(to_blocks, {left, b.Scalar(DType::kF32, 0)}), b.Literal(words_), scales,
                     b.BroadcastTo(b.Literal(zeros_), scales->shape())};
  if (may_round_left && zeros_.dtype() == DType::kU8 &&
      op_.block <= BlockMatMul::kLongestExactBlock) {
    const RoundedBlocks rounded = RoundBlocks(b, operands[0], op_.block);
    operands[0] = rounded.integers;
    operands.insert(operands.end(), {rounded.scales, rounded.sums});
  }
  return b.Emit(op_, operands);
}

const Value* BlockMatrix::TakeColumns(Builder& b, const Value* indices) const {
  // All is computed as [indices, blocks, words of a block, terms of a word].
  const Dim count = indices->type.count();
  const int64_t blocks = scales_.extents()[1];
  const Formula column(b, b.Emit(Reshape{{count, 1, 1, 1}}, {indices}));
  const auto pick = [&](const Tensor& part) -> Formula {
    if (part.extents().empty()) return {b, b.Literal(part)};
    const int64_t rows = part.extents()[1];
    const Formula row(b, b.Emit(Reshape{{blocks, rows / blocks, 1}}, {b.Emit(Iota{rows}, {})}));
    const Formula place = (column / kPanel * rows + row) * kPanel + (column & (kPanel - 1));
    // Weights with equal bytes are stored once, whatever their shapes.
    const Value* flat = b.Literal(part.Reshaped({part.count()}));
    const Value* picked =
        b.Emit(Gather{0}, {flat, b.Emit(Reshape{{count * rows}}, {place.value()})});
    return {b, b.Emit(Reshape{place.value()->shape()}, {picked})};
  };
  Ints shifts;
  for (int64_t term = 0; term < op_.terms_per_word(); ++term) shifts.push_back(op_.ShiftOf(term));
  const Formula shift(b, b.Literal(Tensor::FromInts(DType::kU32, {std::ssize(shifts)}, shifts)));
  const Formula codes = ((pick(words_) >> shift) & ((1 << op_.bits) - 1)).To(DType::kI32);
  const Formula weights =
      (codes.To(DType::kF32) - pick(zeros_).To(DType::kF32)) * pick(scales_).To(DType::kF32);
  const Value* rows = b.Emit(Reshape{{count, blocks * op_.block}}, {weights.value()});
  Shape shape = indices->shape();
  shape.emplace_back(depth_);
  return b.Emit(Reshape{shape}, {b.Emit(Slice{{0, 0}, {1, 1}, {count, depth_}}, {rows})});
}

}  // namespace sylvite
