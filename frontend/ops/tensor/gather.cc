#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/fold.h"
#include "support/error.h"

namespace sylvite {
namespace {

const Value* SliceOne(Builder& b, const Value* data, int axis, const Dim& index) {
  const Dim& extent = data->shape()[axis];
  RequireIndex(b, index, extent);
  const Value* slice = Narrow(b, data, axis, index + IsLess(index, 0) * extent, 1);
  Shape dropped = data->shape();
  dropped.erase(dropped.begin() + axis);
  return b.Emit(Reshape{dropped}, {slice});
}

}  // namespace

Values ImportGather(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const Value* indices = node.input(1);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), data->rank());
  if (auto known = KnownElements(indices); known && indices->rank() == 0) {
    return {SliceOne(b, data, axis, known->front())};
  }
  RequireIndices(b, indices, data->shape()[axis]);
  return {Take(b, data, axis, indices)};
}

void RequireElementIndices(Builder& b, const Value* data, const Value* indices, int axis) {
  const std::string message = std::format("indices of shape {} do not fit data of shape {}",
                                          ToString(indices->shape()), ToString(data->shape()));
  if (indices->rank() != data->rank()) throw UserError("{}", message);
  for (int other = 0; other < data->rank(); ++other) {
    if (other != axis) b.RequireAtMost(indices->shape()[other], data->shape()[other], message);
  }
}

Values ImportGatherElements(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const Value* indices = node.input(1);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), data->rank());
  RequireElementIndices(b, data, indices, axis);
  RequireIndices(b, indices, data->shape()[axis]);
  Slice reached{Shape(data->rank(), 0), Shape(data->rank(), 1), indices->shape()};
  reached.shape[axis] = data->shape()[axis];
  return {b.Emit(Gather{axis}, {b.Emit(reached, {data}), indices})};
}

Values ImportGatherND(NodeContext& node) {
  Builder& b = node.builder();
  const Value* data = node.input(0);
  const Value* indices = node.input(1);
  const int64_t batch_dims = node.Find<int64_t>("batch_dims").value_or(0);
  if (batch_dims < 0 || batch_dims >= data->rank()) {
    throw UserError("batch_dims is {}, but the rank is {}", batch_dims, data->rank());
  }
  const int first = static_cast<int>(batch_dims);
  const int end = first + TupleLength(indices, data->shape(), first);
  const Shape batch = Subshape(data->shape(), 0, first);
  const Shape picks = Subshape(indices->shape(), first, indices->rank() - 1);
  const Shape inner = Subshape(data->shape(), end, data->rank());
  indices = b.Conform(indices, Join({batch, picks, {end - first}}),
                      std::format("indices of shape {} and data of shape {} differ in their batch",
                                  ToString(indices->shape()), ToString(data->shape())));

  const Value* places = CheckedTuples(b, indices, data->shape(), first);
  places = b.Emit(Reshape{Join({batch, {Product(picks)}, Shape(inner.size(), 1)})}, {places});
  places = b.Emit(Broadcast{Join({batch, {Product(picks)}, inner})}, {places});
  const Dim rows = Product(Subshape(data->shape(), first, end));
  data = b.Emit(Reshape{Join({batch, {rows}, inner})}, {data});
  return {b.Emit(Reshape{Join({batch, picks, inner})}, {b.Emit(Gather{first}, {data, places})})};
}

}  // namespace sylvite
