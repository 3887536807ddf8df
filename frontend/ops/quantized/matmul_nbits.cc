// ONNX Runtime's product with weights of a few bits, which are quantised in blocks along K.

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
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

}  // namespace

Values ImportMatMulNBits(NodeContext& node) {
  Builder& b = node.builder();
  const int64_t depth = ReadCount(node, "K"), columns = ReadCount(node, "N");
  const int64_t size = ReadCount(node, "block_size");
  const auto bits = static_cast<int>(ReadCount(node, "bits"));
  if (bits != 2 && bits != 4 && bits != 8) throw UserError("bits is {}, not 2, 4 or 8", bits);
  if (size * bits % 8 != 0) throw UserError("a block of {} does not fill whole bytes", size);
  if (node.Flag("weight_prepacked")) throw UserError("its weights are packed for a GPU");
  node.Ignore("accuracy_level");  // It is the least that will do.
  const Dim blocks = CeilDiv(depth, size);
  RequireFitsMemory({blocks, size, columns});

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

  Formula y = ImportOn(node, ImportMatMul, {AsF32(b, node.input(0)).value(), weights});
  if (const Value* bias = node.input(5)) y = y + AsF32(b, BroadcastOnto(b, bias, {columns}));
  return {Convert(b, y.value(), node.input(0)->dtype())};
}

}  // namespace sylvite
