#include "frontend/ops/quantized/quantization.h"

#include <format>

#include "frontend/ops/elementwise/convert.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"

namespace sylvite {
namespace {

Formula ZeroPoint(Builder& b, const Value* zero, DType dtype) {
  return {b, zero != nullptr ? Convert(b, zero, dtype) : b.Scalar(dtype, 0)};
}

// The rows go first, so that this can share a kernel with what makes them.
Formula ReduceAll(Builder& b, const Value* x, Fn combine) {
  if (x->rank() > 1) x = b.Emit(Reduce{combine, x->rank() - 1}, {x});
  x = b.Emit(Reduce{combine, 0}, {b.Emit(Reshape{{x->type.count()}}, {x})});
  return {b, b.Emit(Reshape{}, {x})};
}

}  // namespace

Formula Centered(Builder& b, const Value* x, const Value* zero) {
  const DType wide = IsFloat(x->dtype()) ? DType::kF32 : DType::kI32;
  const Value* offset = BroadcastOnto(b, ZeroPoint(b, zero, wide).value(), x->shape());
  return Formula(b, Convert(b, x, wide)) - Formula(b, offset);
}

Formula Dequantize(Builder& b, const Value* x, const Value* scale, const Value* zero) {
  return Centered(b, x, zero).To(DType::kF32) * AsF32(b, scale);
}

const Value* Quantize(Formula steps, const Value* zero, DType to) {
  Builder& b = steps.builder();
  if (IsFloat(to)) {
    return ConvertSaturating(b, (steps + ZeroPoint(b, zero, DType::kF32)).value(), to);
  }
  const int64_t count = int64_t{1} << BitWidth(to);
  const bool is_signed = IsSignedInteger(to) || to == DType::kI4 || to == DType::kI2;
  const Formula offset = ZeroPoint(b, zero, DType::kI32);
  const Formula least = (is_signed ? -count / 2 : 0) - offset.To(DType::kF32);
  const Formula most = least + (count - 1);
  // Unlike kMax, this loses NaN, whose low bits differ between targets.
  const Formula raised = Select(least < steps, steps, least);
  const Formula clamped = Select(raised < most, raised, most);
  // The sum is rounded, and its low 22 bits are the integer's. The zero point comes after that, or
  // an odd one would send ties the other way.
  return Convert(b, ((clamped + 0x1.8p23).Bits() + offset).value(), to);
}

const Value* PerAxis(Builder& b, const Value* parameter, const Shape& shape, int64_t axis) {
  if (parameter == nullptr) return nullptr;
  if (parameter->type.count() == 1) return b.Emit(Reshape{}, {parameter});
  const int rank = static_cast<int>(shape.size());
  const int along = NormalizeAxis(axis, rank);
  parameter = b.Conform(parameter, {shape[along]},
                        std::format("a scale or zero point of shape {} does not fit axis {} of {}",
                                    ToString(parameter->shape()), along, ToString(shape)));
  return b.Emit(Reshape{Join({{shape[along]}, Shape(rank - 1 - along, 1)})}, {parameter});
}

Formula ImportOn(NodeContext& node, const Importer& importer, Values inputs) {
  node.inputs().swap(inputs);
  const Value* result = importer(node)[0];
  node.inputs().swap(inputs);
  return {node.builder(), result};
}

Formula UnpackFields(Builder& b, const Value* bytes, int bits, int64_t group) {
  const int fields = 8 / bits;
  if (fields == 1) return {b, bytes};
  const Shape outer = Subshape(bytes->shape(), 0, bytes->rank() - 1);
  const Dim count = bytes->shape().back();
  const Formula runs(b,
                     b.Emit(Reshape{Join({outer, {FloorDiv(count, group), 1, group}})}, {bytes}));
  const Formula shifts = (Positions(b, fields, 0, 2) * bits).To(DType::kU8);
  const Formula unpacked = (runs >> shifts) & ((1 << bits) - 1);
  return {b, b.Emit(Reshape{Join({outer, {count * fields}})}, {unpacked.value()})};
}

const Value* RepeatEach(Builder& b, const Value* x, int axis, const Dim& times) {
  auto with_axis = [&](const Shape& extents) {
    return Join(
        {Subshape(x->shape(), 0, axis), extents, Subshape(x->shape(), axis + 1, x->rank())});
  };
  const Dim count = x->shape()[axis];
  const Value* spread =
      b.Emit(Broadcast{with_axis({count, times})}, {b.Emit(Reshape{with_axis({count, 1})}, {x})});
  return b.Emit(Reshape{with_axis({count * times})}, {spread});
}

Formula ScaledProduct(Builder& b, const Quantized& left, const Quantized& right) {
  const Formula sums(b, MultiplyAnyRanks(b, Centered(b, left.x, left.zero).value(),
                                         Centered(b, right.x, right.zero).value()));
  return sums.To(DType::kF32) * (AsF32(b, left.scale) * AsF32(b, right.scale));
}

Quantized QuantizeDynamically(Builder& b, const Value* x, bool by_rows) {
  auto extreme = [&](Fn fn) {
    return by_rows ? Formula(b, b.Emit(Reduce{fn, x->rank() - 1}, {x})) : ReduceAll(b, x, fn);
  };
  const Formula least = AtMost(extreme(Fn::kMin), 0);
  const Formula range = AtLeast(extreme(Fn::kMax), 0) - least;
  const Formula scale = Select(Equal(range, 0), 1, range / 255);
  const Value* zero = Quantize(-least / scale, nullptr, DType::kU8);
  return {Quantize(Formula(b, x) / scale, zero, DType::kU8), scale.value(), zero};
}

}  // namespace sylvite
