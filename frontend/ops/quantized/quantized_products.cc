// Matrix products and convolutions of quantised operands. Each is the plain operator on the
// operands less their zero points, so padding counts as the zero point.

#include "frontend/ops/nn/importers.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Shapes a scale or zero point to broadcast onto an operand of a matrix product. It may differ
// along the axis `kept`, which is -2 for rows and -1 for columns, and along the batch.
const Value* PerLine(Builder& b, const Value* parameter, const Value* matrix, int kept) {
  if (parameter == nullptr) return nullptr;
  if (matrix->rank() < 2) return AsScalar(b, parameter, "a vector's scale or zero point");
  if (parameter->rank() < 2) return PerAxis(b, parameter, matrix->shape(), kept);
  Shape lines = matrix->shape();
  lines.end()[kept == -1 ? -2 : -1] = 1;
  return BroadcastOnto(b, parameter, lines);
}

Formula CenteredProduct(NodeContext& node, const Quantized& left, const Quantized& right) {
  Builder& b = node.builder();
  Formula x = Centered(b, left.x, PerLine(b, left.zero, left.x, -2));
  Formula y = Centered(b, right.x, PerLine(b, right.zero, right.x, -1));
  if (x.dtype() != y.dtype()) {
    x = x.To(DType::kF32);
    y = y.To(DType::kF32);
  }
  return ImportOn(node, ImportMatMul, {x.value(), y.value()});
}

// What one unit of that product is worth.
Formula ProductScale(Builder& b, const Quantized& left, const Quantized& right) {
  const Value* scale = (AsF32(b, PerLine(b, left.scale, left.x, -2)) *
                        AsF32(b, PerLine(b, right.scale, right.x, -1)))
                           .value();
  // The product lacks the axis that a vector would have given it.
  Shape shape = scale->shape();
  if (left.x->rank() == 1 && shape.size() > 1) shape.erase(shape.end() - 2);
  if (right.x->rank() == 1 && !shape.empty()) shape.pop_back();
  return {b, b.Emit(Reshape{shape}, {scale})};
}

Formula CenteredConv(NodeContext& node, const Quantized& x, const Quantized& weights,
                     const Value* bias) {
  Builder& b = node.builder();
  const Value* zero = x.zero != nullptr ? AsScalar(b, x.zero, "x_zero_point") : nullptr;
  return ImportOn(
      node, ImportConv,
      {Centered(b, x.x, zero).value(),
       Centered(b, weights.x, PerAxis(b, weights.zero, weights.x->shape(), 0)).value(), bias});
}

Formula FloatProduct(NodeContext& node, const Quantized& left, const Quantized& right,
                     const Value* bias) {
  Builder& b = node.builder();
  const Formula y =
      CenteredProduct(node, left, right).To(DType::kF32) * ProductScale(b, left, right);
  return bias != nullptr ? y + AsF32(b, BroadcastOnto(b, bias, y.value()->shape())) : y;
}

// Three inputs in a row.
Quantized QuantizedInput(const NodeContext& node, size_t first) {
  return {node.input(first), node.input(first + 1), node.input(first + 2)};
}

}  // namespace

Values ImportConvInteger(NodeContext& node) {
  return {CenteredConv(node, {node.input(0), nullptr, node.input(2)},
                       {node.input(1), nullptr, node.input(3)}, /*bias=*/nullptr)
              .value()};
}

Values ImportDynamicQuantizeMatMul(NodeContext& node) {
  const Quantized left = QuantizeDynamically(node.builder(), node.input(0));
  return {FloatProduct(node, left, QuantizedInput(node, 1), node.input(4)).value()};
}

Values ImportMatMulInteger(NodeContext& node) {
  return {CenteredProduct(node, {node.input(0), nullptr, node.input(2)},
                          {node.input(1), nullptr, node.input(3)})
              .value()};
}

Values ImportMatMulIntegerToFloat(NodeContext& node) {
  const Formula y = FloatProduct(node, {node.input(0), node.input(2), node.input(4)},
                                 {node.input(1), node.input(3), node.input(5)}, node.input(6));
  return {Convert(node.builder(), y.value(), node.input(2)->dtype())};
}

Values ImportQGemm(NodeContext& node) {
  Builder& b = node.builder();
  auto matrix = [&](size_t first, const std::string& name) {
    Quantized operand = QuantizedInput(node, first);
    if (operand.x->rank() != 2) {
      throw UserError("{} must be a matrix, but has the shape {}", name,
                      ToString(operand.x->shape()));
    }
    if (node.Flag("trans" + name)) operand.x = b.Emit(Transpose{{1, 0}}, {operand.x});
    return operand;
  };
  const Quantized left = matrix(0, "A"), right = matrix(3, "B");
  Formula sums = CenteredProduct(node, left, right);
  if (const Value* c = node.input(6))
    sums = sums + Formula(b, BroadcastOnto(b, c, sums.value()->shape()));
  const Formula factor = ProductScale(b, left, right) * double{node.Get<float>("alpha")};
  const Value* scale = node.input(7);
  const Value* zero = node.input(8);
  if ((scale == nullptr) != (zero == nullptr)) {
    throw UserError("y_scale and y_zero_point must be given together");
  }
  if (scale == nullptr) return {(sums.To(DType::kF32) * factor).value()};
  return {Quantize(sums.To(DType::kF32) * (factor / AsF32(b, AsScalar(b, scale, "y_scale"))),
                   AsScalar(b, zero, "y_zero_point"), zero->dtype())};
}

Values ImportQLinearConv(NodeContext& node) {
  Builder& b = node.builder();
  const Formula sums =
      CenteredConv(node, QuantizedInput(node, 0), QuantizedInput(node, 3), node.input(8));
  auto per_channel = [&](size_t index) {
    return PerAxis(b, node.input(index), sums.value()->shape(), 1);
  };
  const Formula factor = AsF32(b, AsScalar(b, node.input(1), "x_scale")) *
                         AsF32(b, per_channel(4)) / AsF32(b, per_channel(6));
  return {Quantize(sums.To(DType::kF32) * factor, per_channel(7), node.input(7)->dtype())};
}

Values ImportQLinearMatMul(NodeContext& node) {
  Builder& b = node.builder();
  const Quantized left = QuantizedInput(node, 0), right = QuantizedInput(node, 3);
  const Formula sums = CenteredProduct(node, left, right).To(DType::kF32);
  auto per_row = [&](size_t index) {
    const Value* parameter = node.input(index);
    const Shape& shape = sums.value()->shape();
    return parameter->rank() < 2 ? PerAxis(b, parameter, shape, -2)
                                 : BroadcastOnto(b, parameter, shape);
  };
  const Formula factor = ProductScale(b, left, right) / AsF32(b, per_row(6));
  return {Quantize(sums * factor, per_row(7), node.input(7)->dtype())};
}

}  // namespace sylvite
