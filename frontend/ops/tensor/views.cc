#include <algorithm>

#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {

Values ImportExpand(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Shape shape = b.BroadcastShapes({x->shape(), ReadShape(b, node.input(1), "the shape")});
  RequireFitsMemory(shape);
  return {b.BroadcastTo(x, shape)};
}

Values ImportTile(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  // Opset 1 repeats one axis, and gives both numbers the data's type.
  auto number = [&](size_t index, std::string_view name) {
    return Convert(b, AsScalar(b, node.input(index), name), DType::kI64);
  };
  const Shape repeats = node.opset() < 6
                            ? Axes(b, ReadList(b, number(2, "axis"), "axis"), x->rank())
                                  .Scatter(ReadShape(b, number(1, "tiles"), "tiles"), 1)
                            : ReadShape(b, node.input(1), "repeats");
  if (std::ssize(repeats) != x->rank()) {
    throw UserError("repeats has {} elements, but the rank is {}", repeats.size(), x->rank());
  }
  Shape once, repeated, result;
  for (int axis = 0; axis < x->rank(); ++axis) {
    const Dim& extent = x->shape()[axis];
    if (repeats[axis] != 1) {
      once.emplace_back(1);
      repeated.push_back(repeats[axis]);
    }
    once.push_back(extent);
    repeated.push_back(extent);
    result.push_back(repeats[axis] * extent);
    b.RequireAtMost(result.back(), kMaxDim, std::format("axis {} grows past {}", axis, kMaxDim));
  }
  RequireFitsMemory(result);
  return {b.Emit(Reshape{result}, {b.Emit(Broadcast{repeated}, {b.Emit(Reshape{once}, {x})})})};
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
