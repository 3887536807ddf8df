// Between floats and quantised types: per tensor, per axis or per block.

#include <algorithm>
#include <functional>

#include "frontend/file/element_type.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite {
namespace {

using Formulation =
    std::function<const Value*(const Value* x, const Value* scale, const Value* zero)>;

// Gives `compute` the node's inputs in shapes that broadcast, and its result the first one's shape.
const Value* WithParameters(NodeContext& node, const Formulation& compute) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape shape = x->shape();
  const int64_t stated_axis = node.Find<int64_t>("axis").value_or(1);
  const int64_t size = node.Find<int64_t>("block_size").value_or(0);
  if (size < 0 || size > kMaxDim) throw UserError("block_size is {}, but must be a count", size);
  if (size == 0 || node.input(1)->type.count() == 1) {
    return compute(x, PerAxis(b, node.input(1), shape, stated_axis),
                   PerAxis(b, node.input(2), shape, stated_axis));
  }

  // The axis is filled up to whole blocks, and split in two.
  const int rank = x->rank();
  const int axis = NormalizeAxis(stated_axis, rank);
  auto with_axis = [&](const Shape& extents) {
    return Join({Subshape(shape, 0, axis), extents, Subshape(shape, axis + 1, rank)});
  };
  const Dim blocks = CeilDiv(shape[axis], size);
  auto per_block = [&](const Value* parameter) -> const Value* {
    if (parameter == nullptr) return nullptr;
    const std::string message = std::format(
        "a scale or zero point of shape {} does not fit {} in blocks of {} along axis {}",
        ToString(parameter->shape()), ToString(shape), size, axis);
    return b.Emit(Reshape{with_axis({blocks, 1})},
                  {b.Conform(parameter, with_axis({blocks}), message)});
  };
  const Value* scale = per_block(node.input(1));
  const Value* zero = per_block(node.input(2));
  RequireFitsMemory(with_axis({blocks, size}));
  Pad pad{Shape(rank, 0), Shape(rank, 0)};
  pad.after[axis] = Max(blocks * size - shape[axis], 0);
  x = b.Emit(pad, {x, b.Literal(Tensor(x->dtype(), {}))});
  const Value* y = compute(b.Emit(Reshape{with_axis({blocks, size})}, {x}), scale, zero);
  return b.Emit(Slice{Shape(rank, 0), Shape(rank, 1), shape},
                {b.Emit(Reshape{with_axis({blocks * size})}, {y})});
}

// The type that an attribute names. Zero names none.
std::optional<DType> FindType(NodeContext& node, const std::string& name) {
  const int64_t code = node.Find<int64_t>(name).value_or(0);
  return code != 0 ? std::optional(FromOnnxType(code)) : std::nullopt;
}

// One of the floats that are computed with: that of the attribute, else the scale's.
DType FloatType(NodeContext& node, const std::string& attribute) {
  auto is_wide = [](DType dtype) { return IsFloat(dtype) && ByteSize(dtype) > 1; };
  const std::optional<DType> stated = FindType(node, attribute);
  if (stated && !is_wide(*stated)) throw UserError("{} cannot be {}", attribute, ToString(*stated));
  const DType of_scale = node.input(1)->dtype();
  return stated.value_or(is_wide(of_scale) ? of_scale : DType::kF32);
}

DType QuantizedType(NodeContext& node) {
  const Value* zero = node.input(2);
  const DType to =
      FindType(node, "output_dtype").value_or(zero != nullptr ? zero->dtype() : DType::kU8);
  if (zero != nullptr && zero->dtype() != to) {
    throw UserError("output_dtype is {}, but the zero point is {}", ToString(to),
                    ToString(zero->dtype()));
  }
  if (BitWidth(to) > (IsFloat(to) ? 8 : 16) || to == DType::kBool || to == DType::kF8E8M0) {
    throw UserError("{} is not a quantised type", ToString(to));
  }
  return to;
}

}  // namespace

Values ImportDequantizeLinear(NodeContext& node) {
  Builder& b = node.builder();
  const DType to = FloatType(node, "output_dtype");
  return {WithParameters(node, [&](const Value* x, const Value* scale, const Value* zero) {
    return Convert(b, Dequantize(b, x, scale, zero).value(), to);
  })};
}

Values ImportDynamicQuantizeLinear(NodeContext& node) {
  const Quantized y = QuantizeDynamically(node.builder(), node.input(0));
  return {y.x, y.scale, y.zero};
}

Values ImportQuantizeLinear(NodeContext& node) {
  Builder& b = node.builder();
  const DType to = QuantizedType(node);
  const DType precision = FloatType(node, "precision");
  const bool saturates = node.Find<int64_t>("saturate").value_or(1) != 0;
  auto rounded = [&](const Value* x) {
    return Formula(b, Convert(b, Convert(b, x, precision), std::max(precision, DType::kF32)));
  };
  return {WithParameters(node, [&](const Value* x, const Value* scale, const Value* zero) {
    const Value* quotient = rounded((rounded(x) / rounded(scale)).value()).value();
    if (precision == DType::kF64 && !IsFloat(to)) quotient = Round(b, quotient);
    Formula steps = AsF32(b, quotient);
    if (saturates || !IsFloat(to)) return Quantize(steps, zero, to);
    if (zero != nullptr) steps = steps + AsF32(b, zero);
    return Convert(b, steps.value(), to);
  })};
}

}  // namespace sylvite
