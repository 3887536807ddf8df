#include <algorithm>

#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "support/error.h"

namespace sylvite {

Values ImportConstant(NodeContext& node) {
  std::vector<Tensor> given;
  for (const char* name : {"value", "sparse_value"}) {
    if (auto value = node.Find<Tensor>(name)) given.push_back(*value);
  }
  if (auto value = node.Find<int64_t>("value_int")) {
    given.push_back(Tensor::FromInts(DType::kI64, {}, {*value}));
  }
  if (auto values = node.Find<Ints>("value_ints")) {
    given.push_back(Tensor::FromInts(DType::kI64, {std::ssize(*values)}, *values));
  }
  if (auto value = node.Find<float>("value_float")) {
    given.push_back(Tensor::FromDoubles(DType::kF32, {}, {*value}));
  }
  if (auto values = node.Find<std::vector<float>>("value_floats")) {
    given.push_back(Tensor::FromDoubles(DType::kF32, {std::ssize(*values)},
                                        std::vector<double>(values->begin(), values->end())));
  }
  node.RequireAllConsumed();
  if (given.size() != 1) throw UserError("it needs one value, but has {}", given.size());
  return {node.builder().Literal(given[0])};
}

Values ImportConstantOfShape(NodeContext& node) {
  Builder& b = node.builder();
  const Value* value = b.Literal(node.Find<Tensor>("value").value_or(Tensor(DType::kF32, {})));
  return {b.BroadcastTo(AsScalar(b, value, "value"), ReadShape(b, node.input(0), "the shape"))};
}

Values ImportShape(NodeContext& node) {
  const int64_t rank = node.input(0)->rank();
  auto position = [&](const std::string& name, int64_t otherwise) {
    const int64_t axis = node.Find<int64_t>(name).value_or(otherwise);
    return static_cast<int>(std::clamp<int64_t>(axis < 0 ? axis + rank : axis, 0, rank));
  };
  const int start = position("start", 0);
  const int end = std::max(start, position("end", rank));
  return {node.builder().DimVector(Subshape(node.input(0)->shape(), start, end))};
}

Values ImportSize(NodeContext& node) {
  return {node.builder().DimScalar(node.input(0)->type.count())};
}

}  // namespace sylvite
