// ONNX Runtime's product with weights of a few bits, which are quantised in blocks along K.

#include <optional>

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/quantized/constant_blocks.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "ir/block_matrix.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Files give these tensors in several ranks, but always with a row for each of the result's
// columns. This gives them as [count, columns]. Bytes hold elements of `bits`, from the low ones
// up.
const Value* ByColumn(Builder& b, const Value* x, std::string_view name, const Dim& columns,
                      const Dim& count, int bits) {
  const int per_element = x->dtype() == DType::kU8 ? 8 / bits : 1;
  const Dim stored = CeilDiv(count, per_element);
  b.RequireEqual(x->type.count(), columns * stored,
                 std::format("{} has the shape {}, but must have {} rows of {}", name,
                             ToString(x->shape()), ToString(columns), ToString(stored)));
  x = b.Emit(Transpose{{1, 0}}, {b.Emit(Reshape{{columns, stored}}, {x})});
  if (per_element == 1) return x;
  const Formula bytes(b, b.Emit(Reshape{{stored, 1, columns}}, {x}));
  Values fields;
  for (int shift = 0; shift < 8; shift += bits) {
    fields.push_back(((bytes >> shift) & ((1 << bits) - 1)).value());
  }
  return Prefix(b, b.Emit(Reshape{{stored * per_element, columns}}, {b.Emit(Concat{1}, fields)}),
                count);
}

// Nothing unless the weights are constants, in blocks that follow one another.
std::optional<BlockMatrix> PackWeights(const NodeContext& node, const BlockMatrix::Form& form) {
  const auto* codes = node.input(1)->From<Constant>();
  if (codes == nullptr || node.input(4) != nullptr || codes->value.dtype() != DType::kU8 ||
      codes->value.count() != form.blocks() * form.block * form.bits / 8 * form.columns)
    return std::nullopt;
  return PackConstants(form, ReadCodes(codes->value, form), node.input(2), node.input(3),
                       1 << (form.bits - 1));
}

const Value* DequantizeEachCall(const NodeContext& node, const BlockMatrix::Form& form) {
  Builder& b = node.builder();
  const auto bits = static_cast<int>(form.bits);
  const Dim size = form.block, blocks = form.blocks(), depth = form.depth, columns = form.columns;
  const Value* weights = ByColumn(b, node.input(1), "B", columns, blocks * size, bits);
  const Value* scales = ByColumn(b, node.input(2), "scales", columns, blocks, bits);
  const Value* zeros = node.input(3) != nullptr
                           ? ByColumn(b, node.input(3), "zero_points", columns, blocks, bits)
                           : b.IntScalar(DType::kU8, 1 << (bits - 1));
  const Value* block_of_row = node.input(4);
  if (block_of_row != nullptr) {
    RequireRank(block_of_row, 1, "g_idx");
    b.RequireAtMost(depth, block_of_row->shape()[0], "g_idx is shorter than K");
    block_of_row = b.Conform(Prefix(b, block_of_row, depth), {depth}, "g_idx must be a vector");
    RequireIndices(b, block_of_row, blocks);
    weights = Prefix(b, weights, depth);
  } else {
    weights = b.Emit(Reshape{{blocks, size, columns}}, {weights});
  }
  auto spread = [&](const Value* parameter) {
    if (parameter->rank() == 0) return parameter;
    return block_of_row != nullptr ? Take(b, parameter, 0, block_of_row)
                                   : b.Emit(Reshape{{blocks, 1, columns}}, {parameter});
  };
  if (IsFloat(zeros->dtype())) weights = AsF32(b, weights).value();
  weights = Dequantize(b, weights, spread(scales), spread(zeros)).value();
  if (block_of_row == nullptr) {
    weights = Prefix(b, b.Emit(Reshape{{blocks * size, columns}}, {weights}), depth);
  }

  return weights;
}

}  // namespace

Values ImportMatMulNBits(NodeContext& node) {
  Builder& b = node.builder();
  const int64_t depth = ReadCount(node, "K"), columns = ReadCount(node, "N");
  const int64_t size = ReadCount(node, "block_size");
  const auto bits = static_cast<int>(ReadCount(node, "bits"));
  if (bits != 2 && bits != 4 && bits != 8) throw UserError("bits is {}, not 2, 4 or 8", bits);
  if (size * bits % 8 != 0) throw UserError("a block of {} does not fill whole bytes", size);
  if (node.Flag("weight_prepacked")) throw UserError("its weights are packed for a GPU");
  // That is the least accuracy that will do, and only level 4 allows 8 bits.
  const bool may_round_left = node.Find<int64_t>("accuracy_level") == 4;
  const Dim blocks = CeilDiv(depth, size);
  RequireFitsMemory({blocks, size, columns});

  const BlockMatrix::Form form = {bits, size, depth, columns};
  const Value* left = AsF32(b, node.input(0)).value();
  const Value* product = nullptr;
  if (const std::optional<BlockMatrix> matrix = PackWeights(node, form)) {
    RequireRank(left, 1, "A");
    Shape shape = left->shape();
    shape.back() = depth;
    product = matrix->Multiply(b, WithShape(b, left, shape, "A"), may_round_left);
  } else {
    product = MultiplyAnyRanks(b, left, DequantizeEachCall(node, form));
  }
  Formula y(b, product);
  if (const Value* bias = node.input(5)) y = y + AsF32(b, BroadcastOnto(b, bias, {columns}));
  return {Convert(b, y.value(), node.input(0)->dtype())};
}

}  // namespace sylvite
