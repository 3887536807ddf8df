// ONNX Runtime's operators on quantised tensors. Each is dequantize, a float operator, quantize.

#include <algorithm>

#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/quantized/importers.h"
#include "frontend/ops/quantized/quantization.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "frontend/ops/tensor/importers.h"
#include "support/error.h"

namespace sylvite {
namespace {

const Value* ScalarInput(NodeContext& node, size_t index) {
  const Value* input = node.input(index);
  return input != nullptr ? AsScalar(node.builder(), input, "a scale or zero point") : nullptr;
}

// Of three inputs in a row: the tensor, its scale and its zero point.
const Value* FloatInput(NodeContext& node, size_t first) {
  return Dequantize(node.builder(), node.input(first), ScalarInput(node, first + 1),
                    ScalarInput(node, first + 2))
      .value();
}

// By the scale that is input `first`, and the zero point after it.
Values QuantizedResult(NodeContext& node, const Value* y, size_t first, DType to) {
  Builder& b = node.builder();
  return {Quantize(Formula(b, y) / Formula(b, ScalarInput(node, first)),
                   ScalarInput(node, first + 1), to)};
}

Values Softmax(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  if (node.Get<int64_t>("opset") < 13) {  // The axes from `axis` on count as one.
    const Dim length = Product(Subshape(x->shape(), axis, x->rank()));
    x = b.Emit(Reshape{Join({Subshape(x->shape(), 0, axis), {length}})}, {x});
  }
  return {b.Emit(Reshape{node.input(0)->shape()}, {SoftmaxAlong(b, x, axis)})};
}

// Runs the importer of an operator whose first input and result have their channels first.
Values OnChannelsLast(NodeContext& node, const Importer& importer) {
  Builder& b = node.builder();
  RequireRank(node.input(0), 3, "the input");
  node.inputs()[0] = ToChannelsFirst(b, node.input(0));
  return {ToChannelsLast(b, importer(node)[0])};
}

}  // namespace

Importer QLinearBinary(Fn fn) {
  return [fn](NodeContext& node) {
    const Value* y = node.builder().Apply(fn, {FloatInput(node, 0), FloatInput(node, 3)});
    return QuantizedResult(node, y, 6, node.input(0)->dtype());
  };
}

Importer QLinearUnary(const Importer& importer) {
  return [importer](NodeContext& node) {
    Builder& b = node.builder();
    const bool channels_last = node.Flag("channels_last");
    const Value* x = FloatInput(node, 0);
    if (channels_last) {
      RequireRank(x, 3, "the input");
      x = ToChannelsFirst(b, x);
    }
    const Value* y = ImportOn(node, importer, {x}).value();
    if (channels_last) y = ToChannelsLast(b, y);
    return QuantizedResult(node, y, 3, node.input(0)->dtype());
  };
}

Values ImportChannelsLastQLinearConv(NodeContext& node) {
  if (!node.Flag("channels_last")) return ImportQLinearConv(node);
  return OnChannelsLast(node, ImportQLinearConv);
}

Values ImportNhwcMaxPool(NodeContext& node) { return OnChannelsLast(node, ImportMaxPool); }

Values ImportQLinearAveragePool(NodeContext& node) {
  if (!node.Find<Ints>("kernel_shape")) throw UserError("attribute kernel_shape is missing");
  // Unlike its AveragePool, ONNX Runtime's kernel for this takes the overhang for padding.
  return QLinearUnary(
      [](NodeContext& real) { return AveragePool(real, /*counts_overhang=*/true); })(node);
}

Values ImportQLinearConcat(NodeContext& node) {
  const DType dtype = node.input(1)->dtype();
  Values parts;
  for (size_t i = 2; i < node.inputs().size(); i += 3) {
    auto is = [&](size_t index, DType wanted) {
      return node.input(index) != nullptr && node.input(index)->dtype() == wanted;
    };
    if (!is(i, dtype) || !is(i + 1, DType::kF32) || !is(i + 2, dtype)) {
      throw UserError("inputs {} to {} must be a tensor of {}, its scale and its zero point", i,
                      i + 2, ToString(dtype));
    }
    parts.push_back(QuantizedResult(node, FloatInput(node, i), 0, dtype)[0]);
  }
  return {ImportOn(node, ImportConcat, parts).value()};
}

Values ImportQLinearSoftmax(NodeContext& node) { return QLinearUnary(Softmax)(node); }

Values ImportQLinearWhere(NodeContext& node) {
  const Value* y =
      node.builder().Apply(Fn::kSelect, {node.input(0), FloatInput(node, 1), FloatInput(node, 4)});
  return QuantizedResult(node, y, 7, node.input(1)->dtype());
}

}  // namespace sylvite
