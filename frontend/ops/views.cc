#include <algorithm>

#include "frontend/ops/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"

namespace sylvite {

Values ImportExpand(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape shape = b.BroadcastShapes({x->shape(), ReadShape(b, node.input(1), "the shape")});
  RequireFitsMemory(shape);
  return {b.BroadcastTo(x, shape)};
}

Values ImportTranspose(NodeContext& node) {
  const Value* x = node.input(0);
  Ints reversed;
  for (int axis = x->rank() - 1; axis >= 0; --axis) reversed.push_back(axis);
  const Ints order = node.Find<Ints>("perm").value_or(reversed);
  if (!std::ranges::is_permutation(order, reversed)) {
    throw UserError("perm {} is not an order of the axes of shape {}", ToString(ToShape(order)),
                    ToString(x->shape()));
  }
  return {node.builder().Emit(Transpose{order}, {x})};
}

}  // namespace sylvite
