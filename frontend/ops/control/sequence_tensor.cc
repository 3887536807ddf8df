// From a tensor to a sequence, and back.

#include <algorithm>

#include "frontend/ops/build_loop.h"
#include "frontend/ops/control/importers.h"
#include "frontend/ops/control/sequence_parts.h"
#include "frontend/ops/merge.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Up to this many slices are values of their own, which a constant position gives directly.
constexpr int64_t kMostSlices = 64;

Shape WithExtent(Shape shape, int axis, const Dim& extent) {
  shape[axis] = extent;
  return shape;
}

// Moves an axis of `x`, seen as having `shape`, and sees the result as having `result`.
const Value* MoveAxisOfView(Builder& b, const Value* x, const Shape& shape, int from, int to,
                            const Shape& result) {
  return b.Emit(Reshape{result}, {MoveAxis(b, b.Emit(Reshape{shape}, {x}), from, to)});
}

// The first `count` slices of `size`, end to end.
const Value* EqualSlices(Builder& b, const Value* x, int axis, const Dim& count, const Dim& size) {
  const Value* part = Narrow(b, x, axis, 0, count * size);
  const Dim outer = Product(Subshape(x->shape(), 0, axis));
  const Dim inner = size * Product(Subshape(x->shape(), axis + 1, x->rank()));
  return MoveAxisOfView(b, part, {outer, count, inner}, 1, 0, {part->type.count()});
}

// The last slice may be shorter.
Sequence SplitBySize(Builder& b, const Value* x, int axis, Dim size, bool keeps_axis) {
  b.RequireAtMost(1, size, "split must be positive");
  size = Settle(b, Min(Max(size, 1), kMaxDim), {1, kMaxDim});
  const Dim& extent = x->shape()[axis];
  const Dim whole = SettleExtent(b, FloorDiv(extent, size), extent);
  const Dim rest = extent - whole * size;
  const Dim length = rest == 0 ? whole : SettleExtent(b, CeilDiv(extent, size), extent);
  Shape shape = WithExtent(x->shape(), axis, size);
  if (!keeps_axis) shape.erase(shape.begin() + axis);

  Sequence sequence = {EqualSlices(b, x, axis, whole, size), nullptr, FactsOfShape(shape)};
  const Value* counter = b.Emit(Iota{length}, {});
  if (rest == 0) {
    sequence.layout = LayoutOfSlices(b, shape, axis, counter, nullptr);
  } else {
    const Value* last = Narrow(b, x, axis, whole * size, rest);
    sequence.elements =
        b.Emit(Concat{0}, {sequence.elements, b.Emit(Reshape{{last->type.count()}}, {last})});
    const Value* offsets = b.Apply(Fn::kMul, {counter, b.DimScalar(size)});
    const Value* left = b.Apply(Fn::kSub, {b.DimScalar(extent), offsets});
    sequence.layout =
        LayoutOfSlices(b, shape, axis, offsets, b.Apply(Fn::kMin, {left, b.DimScalar(size)}));
    sequence.facts.extents.value()[axis].reset();
  }
  if (length.constant() && size.constant() && ProvablyAtMost(length, kMostSlices)) {
    Values& tensors = sequence.facts.tensors.emplace();
    for (int64_t i = 0; i < length.offset(); ++i) {
      const Value* slice = Narrow(b, x, axis, i * size, Min(size, extent - i * size));
      tensors.push_back(keeps_axis ? slice : b.Emit(Reshape{shape}, {slice}));
    }
  }
  return sequence;
}

Sequence SplitByList(Builder& b, const Value* x, int axis, const Value* sizes) {
  const Dim& extent = x->shape()[axis];
  const Dim& length = sizes->shape()[0];
  const std::string mismatch =
      "the sizes in split must not be negative, and must sum to the extent";
  auto take = [&](Builder& inner, const Dim& start, const Dim& size) {
    inner.RequireAtMost(0, size, mismatch);
    inner.RequireAtMost(start + size, extent, mismatch);
    return Narrow(inner, x, axis, start, SettleExtent(inner, size, extent));
  };
  if (length.constant() && length.offset() <= kMostSlices) {
    Values slices;
    Dim start;
    for (const Dim& size : ReadList(b, sizes, "split")) {
      slices.push_back(take(b, start, size));
      start = start + slices.back()->shape()[axis];
    }
    b.RequireEqual(start, extent, mismatch);
    return MakeSequence(b, x->dtype(), slices);
  }
  auto trip = [&](Builder& inner, const Dim& position, const OnnxValues& carried) {
    const Sequence so_far = Sequence::Of(carried[0]);
    const Dim start = ReadExtent(inner, carried[1].tensor());
    const Value* slice =
        take(inner, start, inner.ReadDims(Narrow(inner, sizes, 0, position, 1))[0]);
    return TripResults{
        .carried = {InsertAt(inner, so_far, so_far.length(), slice).ToValue(),
                    OnnxValue::OfTensor(inner.DimScalar(start + slice->shape()[axis]))}};
  };
  const OnnxValues initial = {MakeSequence(b, x->dtype(), {}).ToValue(),
                              OnnxValue::OfTensor(b.DimScalar(0))};
  const OnnxValues last = BuildLoop(b, length, nullptr, initial, trip).carried;
  b.RequireEqual(ReadExtent(b, last[1].tensor()), extent, mismatch);
  return Sequence::Of(last[0]);
}

const Value* JoinKnownTensors(Builder& b, const Values& tensors, int axis, bool new_axis,
                              const std::string& mismatch) {
  Values parts;
  for (const Value* tensor : tensors) {
    Shape shape = tensors[0]->shape();
    if (!new_axis && axis < tensor->rank()) shape[axis] = tensor->shape()[axis];
    tensor = b.Conform(tensor, shape, mismatch);
    if (new_axis) shape.insert(shape.begin() + axis, 1);
    parts.push_back(b.Emit(Reshape{shape}, {tensor}));
  }
  return b.Emit(Concat{axis}, parts);
}

// Of tensors whose extents differ on `axis` alone.
const Value* JoinRagged(Builder& b, const Sequence& sequence, int axis,
                        const std::string& mismatch) {
  Shape shape;
  for (const auto& extent : sequence.facts.extents.value()) shape.push_back(extent.value_or(0));
  if (Product(Subshape(shape, 0, axis)) == 1) {
    const Value* sizes = Column(b, sequence.layout, kExtentColumns + axis);
    shape[axis] = ReadExtent(b, b.Emit(Reduce{Fn::kAdd, 0}, {sizes}));
    b.RequireEqual(sequence.count(), Product(shape), mismatch);
    return b.Emit(Reshape{shape}, {sequence.elements});
  }
  auto trip = [&](Builder& inner, const Dim& position, const OnnxValues& carried) {
    const Value* next = TensorAt(inner, sequence, position, std::nullopt);
    return TripResults{
        .carried = {OnnxValue::OfTensor(inner.Emit(Concat{axis}, {carried[0].tensor(), next}))}};
  };
  const Value* nothing = Zeros(b, {sequence.elements->dtype(), shape});
  return BuildLoop(b, sequence.length(), nullptr, {OnnxValue::OfTensor(nothing)}, trip)
      .carried[0]
      .tensor();
}

}  // namespace

Values ImportSplitToSequence(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const Value* split = node.input(1);
  const int axis = NormalizeAxis(node.Get<int64_t>("axis"), x->rank());
  const bool keeps_axis = node.Flag("keepdims") || split != nullptr;
  if (split != nullptr && split->rank() > 1) {
    throw UserError("split must be a scalar or a list, but has the shape {}",
                    ToString(split->shape()));
  }
  const Sequence sequence =
      split != nullptr && split->rank() == 1
          ? SplitByList(b, x, axis, split)
          : SplitBySize(b, x, axis, split != nullptr ? ReadList(b, split, "split")[0] : 1,
                        keeps_axis);
  return node.SetOutputs({sequence.ToValue()});
}

Values ImportConcatFromSequence(NodeContext& node) {
  Builder& b = node.builder();
  const bool new_axis = node.Flag("new_axis");
  Sequence sequence = Sequence::Of(node.values()[0]);
  const Dim length = sequence.length();
  b.RequireAtMost(1, length, "the sequence is empty");
  const std::string mismatch = new_axis ? "the sequence's tensors differ in shape"
                                        : "the sequence's tensors differ off the axis";
  auto axis_for = [&](int rank) {
    return NormalizeAxis(node.Get<int64_t>("axis"), rank + new_axis);
  };
  if (const auto& tensors = sequence.facts.tensors) {
    return {JoinKnownTensors(b, *tensors, axis_for(tensors->front()->rank()), new_axis, mismatch)};
  }

  std::optional<int> declared_rank = node.declared_rank();
  if (declared_rank && new_axis) declared_rank = std::max(*declared_rank - 1, 0);
  sequence = WithRank(b, sequence, declared_rank);
  const int rank = static_cast<int>(sequence.facts.extents.value().size());
  const int axis = axis_for(rank);
  for (int other = 0; other < rank; ++other) {
    if (new_axis || other != axis) RequireCommonExtent(b, sequence, other, mismatch);
  }
  const std::optional<Shape> shape = sequence.CommonShape();
  if (!shape) return {JoinRagged(b, sequence, axis, mismatch)};

  b.RequireEqual(sequence.count(), length * Product(*shape), mismatch);
  const Shape outer = Subshape(*shape, 0, axis);
  const Shape inner = Subshape(*shape, axis, rank);
  const Shape result =
      new_axis ? Join({outer, {length}, inner}) : WithExtent(*shape, axis, length * (*shape)[axis]);
  return {
      MoveAxisOfView(b, sequence.elements, {length, Product(outer), Product(inner)}, 0, 1, result)};
}

}  // namespace sylvite
