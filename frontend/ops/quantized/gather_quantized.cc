// ONNX Runtime's Gather from a table that is quantised in blocks. It dequantises only what it
// picks.

#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/quantized/constant_blocks.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "ir/block_matrix.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {

Values ImportGatherBlockQuantized(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const int rank = data->rank();
  const int gathered = NormalizeAxis(node.Get<int64_t>("gather_axis"), rank);
  const int blocked = NormalizeAxis(node.Get<int64_t>("quantize_axis"), rank);

  // Bytes hold several elements each, along the last axis.
  const bool is_bytes = data->dtype() == DType::kU8;
  const auto stated_bits = static_cast<int>(ReadCount(node, "bits"));
  const int bits = is_bytes ? stated_bits : 8;
  if (bits != 2 && bits != 4 && bits != 8) throw UserError("bits is {}, not 2, 4 or 8", bits);
  if (bits < 8 && gathered == rank - 1) throw UserError("gather_axis cannot be the packed one");
  Shape shape = data->shape();
  shape.back() = shape.back() * (8 / bits);
  const Dim size = node.Flag("block_size") ? ReadCount(node, "block_size") : Max(shape[blocked], 1);
  Shape blocks = shape;
  blocks[blocked] = CeilDiv(shape[blocked], size);

  // An index that is out of range gives zeros, and so is no error.
  const Formula index = Formula(b, node.input(1)).To(DType::kI64);
  const Formula extent = DimAs(b, shape[gathered], DType::kI64);
  const Formula counted = Select(index < 0, index + extent, index);
  const Formula is_inside = (-1 < counted) & (counted < extent);
  const Formula position = Select(is_inside, counted, 0);
  b.RequireAtMost(Min(index.value()->type.count(), 1), shape[gathered], "the table is empty");
  const Reshape aligned{Join({index.value()->shape(), Shape(rank - 1 - gathered, 1)})};
  const auto finish = [&](Formula picked) -> Values {
    const Formula y = Select({b, b.Emit(aligned, {is_inside.value()})}, picked, 0);
    return {Convert(b, y.value(), node.input(2)->dtype())};
  };

  // A constant matrix is packed as a product would pack it, so that a tied one is stored once.
  const auto* constant = data->From<Constant>();
  if (constant != nullptr && rank == 2 && gathered == 0 && blocked == 1 &&
      (is_bytes || BitWidth(data->dtype()) < 8) && node.input(2)->shape() == blocks) {
    const BlockMatrix::Form form = {is_bytes ? bits : BitWidth(data->dtype()), size.offset(),
                                    shape[1].offset(), shape[0].offset()};
    if (const auto matrix =
            PackConstants(form, ReadCodes(constant->value, form), node.input(2), node.input(3),
                          is_bytes ? 1 << (bits - 1) : SignBitOf(data->dtype()))) {
      return finish({b, matrix->TakeColumns(b, position.value())});
    }
  }

  const Value* codes = UnpackFields(b, Take(b, data, gathered, position.value()), bits).value();

  const int added_axes = index.value()->rank() - 1;
  auto for_each_code = [&](const Value* parameter) {
    if (gathered == blocked) {
      return Take(b, parameter, gathered, (position / DimAs(b, size, DType::kI64)).value());
    }
    const int axis = blocked > gathered ? blocked + added_axes : blocked;
    const Value* picked = Take(b, parameter, gathered, position.value());
    return Prefix(b, RepeatEach(b, picked, axis, size), shape[blocked], axis);
  };
  RequireExactRank(node.input(2), rank, "scales");
  const Value* scales = for_each_code(BroadcastOnto(b, node.input(2), blocks));
  const Value* zeros = is_bytes ? b.IntScalar(DType::kU8, 1 << (bits - 1)) : nullptr;
  if (const Value* given = node.input(3)) {
    Shape packed = blocks;
    packed.back() = CeilDiv(packed.back(), 8 / bits);
    given = UnpackFields(b, WithShape(b, given, packed, "zero_points"), bits).value();
    zeros = for_each_code(Prefix(b, given, blocks.back(), rank - 1));
  }

  return finish(Dequantize(b, codes, scales, zeros));
}

}  // namespace sylvite
