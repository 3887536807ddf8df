#include "frontend/ops/elementwise/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {

Values BinaryOperands(NodeContext& node) {
  Builder& b = node.builder();
  const Value* left = node.input(0);
  const Value* right = node.input(1);
  if (node.opset() >= 7) return {left, right};

  const std::optional<int64_t> axis = node.Find<int64_t>("axis");
  if (!node.Flag("broadcast")) {
    return {left, b.Conform(right, left->shape(),
                            std::format("shapes {} and {} differ, and broadcast is not set",
                                        ToString(left->shape()), ToString(right->shape())))};
  }
  if (axis && right->type.count() != 1) {
    const int trailing = left->rank() - NormalizeAxis(*axis, left->rank()) - right->rank();
    if (trailing < 0) {
      throw UserError("shape {} does not fit in {} from axis {}", ToString(right->shape()),
                      ToString(left->shape()), *axis);
    }
    right = b.Emit(Reshape{Join({right->shape(), Shape(trailing, 1)})}, {right});
  }
  return {left, BroadcastOnto(b, right, left->shape())};
}

Importer Unary(const Value* (*function)(Builder&, const Value*)) {
  return [function](NodeContext& node) { return Values{function(node.builder(), node.input(0))}; };
}

Importer Binary(Fn fn) {
  return [fn](NodeContext& node) { return Values{node.builder().Apply(fn, BinaryOperands(node))}; };
}

Importer SwappedBinary(Fn fn) {
  return [fn](NodeContext& node) {
    const Values operands = BinaryOperands(node);
    return Values{node.builder().Apply(fn, {operands[1], operands[0]})};
  };
}

Importer Variadic(Fn fn) {
  return [fn](NodeContext& node) {
    const Value* result = node.input(0);
    for (size_t i = 1; i < node.inputs().size(); ++i) {
      result = node.builder().Apply(fn, {result, node.input(i)});
    }
    return Values{result};
  };
}

const Value* Reciprocal(Builder& b, const Value* x) {
  return b.Apply(Fn::kDiv, {b.Scalar(x->dtype(), 1), x});
}

Values ImportErf(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  // Opsets 9 to 12 allow integers.
  const DType working = IsFloat(x->dtype()) ? x->dtype() : DType::kF64;
  return {Convert(b, Erf(b, Convert(b, x, working)), x->dtype())};
}

Values ImportSqrt(NodeContext& node) { return {node.builder().Apply(Fn::kSqrt, node.inputs())}; }

Values ImportWhere(NodeContext& node) { return {node.builder().Apply(Fn::kSelect, node.inputs())}; }

}  // namespace sylvite
