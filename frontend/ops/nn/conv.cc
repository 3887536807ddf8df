#include "frontend/ops/layers.h"
#include "frontend/ops/nn/importers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/sliding.h"
#include "support/error.h"

namespace sylvite {

Values ImportConv(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Value* weights = node.input(1);
  const size_t axes = SpatialShape(x).size();
  const int64_t groups = ReadCount(node, "group");
  const std::string mismatch =
      std::format("an input of shape {} does not fit weights of shape {} with group {}",
                  ToString(x->shape()), ToString(weights->shape()), groups);
  if (weights->rank() != x->rank()) throw UserError("{}", mismatch);

  if (auto taps = ReadKernelShape(node, axes)) {
    weights = b.Conform(weights, Join({Subshape(weights->shape(), 0, 2), *taps}),
                        std::format("kernel_shape is {}, but the weights have the shape {}",
                                    ToString(*taps), ToString(weights->shape())));
  }
  const Shape taps = SpatialShape(weights);
  for (const Dim& extent : taps) b.RequireAtMost(1, extent, mismatch);
  const Dim outputs = weights->shape()[0];
  b.RequireEqual(FloorDiv(outputs, groups) * groups, outputs, mismatch);
  Shape shape = x->shape();
  shape[1] = weights->shape()[1] * groups;
  x = b.Conform(x, shape, mismatch);

  Ints taps_first;
  for (int axis = 2; axis < weights->rank(); ++axis) taps_first.push_back(axis);
  taps_first.insert(taps_first.end(), {1, 0});
  const Conv conv{PlaceWindow(node, taps).sliding, groups};
  const Value* y = ToChannelsFirst(
      b, b.Emit(conv, {ToChannelsLast(b, x), b.Emit(Transpose{taps_first}, {weights})}));

  if (const Value* bias = node.input(2)) {
    bias = b.Conform(bias, {outputs},
                     std::format("the bias has the shape {}, but there are {} output channels",
                                 ToString(bias->shape()), ToString(outputs)));
    y = b.Apply(Fn::kAdd, {y, b.Emit(Reshape{Join({{1, outputs}, Shape(axes, 1)})}, {bias})});
  }
  return {y};
}

}  // namespace sylvite
