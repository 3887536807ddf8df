// Operators that select by a condition, so that the data decides how long the result is.

#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {

Values ImportCompress(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const Value* condition = node.input(1);
  if (condition->rank() != 1) {
    throw UserError("condition must be a list, but has the shape {}", ToString(condition->shape()));
  }
  const std::optional<int64_t> given = node.Find<int64_t>("axis");
  if (!given) data = b.Emit(Reshape{{data->type.count()}}, {data});
  const int axis = NormalizeAxis(given.value_or(0), data->rank());
  const Value* positions = FindTrue(b, condition);
  RequireIndices(b, positions, data->shape()[axis]);
  return {Take(b, data, axis, positions)};
}

Values ImportNonZero(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const int rank = x->rank();
  const Value* positions = AlongAxis(b, FindTrue(b, Convert(b, x, DType::kBool)), 1, 2);
  if (rank <= 1) return {Prefix(b, positions, rank)};

  // A position fits 32 bits, in which division is quicker.
  auto column = [&](const Shape& dims) {
    return Formula(b, AlongAxis(b, b.DimVector(dims), 0, 2)).To(DType::kU32);
  };
  Shape strides;
  for (int axis = 0; axis < rank; ++axis) {
    strides.push_back(Product(Subshape(x->shape(), axis + 1, rank)));
  }
  const Formula steps = Formula(b, positions).To(DType::kU32) / column(strides);
  const Formula extents = column(x->shape());
  return {(steps - steps / extents * extents).To(DType::kI64).value()};
}

}  // namespace sylvite
