#include "frontend/ops/control/sequence_parts.h"

#include <algorithm>

#include "frontend/faults.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/shapes.h"
#include "ir/fold.h"
#include "runtime/sylvite.h"
#include "support/error.h"

namespace sylvite {
namespace {

static_assert(kLayoutColumns == SYLVITE_LAYOUT_WORDS);

const Value* Flatten(Builder& b, const Value* tensor) {
  return b.Emit(Reshape{{tensor->type.count()}}, {tensor});
}

std::vector<Dim> RowOf(const Dim& start, const Shape& shape) {
  if (shape.size() > SYLVITE_MAX_RANK) {
    throw UserError("a tensor in a sequence can have at most {} axes, but this one has {}",
                    SYLVITE_MAX_RANK, shape.size());
  }
  std::vector<Dim> row = {start, std::ssize(shape)};
  row.insert(row.end(), shape.begin(), shape.end());
  row.resize(kLayoutColumns);
  return row;
}

const Value* Rows(Builder& b, const std::vector<Dim>& words) {
  const Type type = {DType::kI64, {std::ssize(words) / kLayoutColumns, kLayoutColumns}};
  return b.Emit(FromDims{type, words}, {});
}

// A row of zeros, but for one word.
const Value* Word(Builder& b, int column, const Dim& value) {
  std::vector<Dim> row(kLayoutColumns);
  row[column] = value;
  return Rows(b, row);
}

Dim ReadWord(Builder& b, const Sequence& sequence, const Dim& position, int column) {
  return ReadExtent(b, b.Emit(Slice{{position, column}, {1, 1}, {1, 1}}, {sequence.layout}));
}

// Each tensor's start, and then the last one's end.
const Value* Boundaries(Builder& b, const Sequence& sequence) {
  return b.Emit(Concat{0},
                {Column(b, sequence.layout, kStartColumn), b.DimVector({sequence.count()})});
}

// `position` may be the length.
Dim StartOf(Builder& b, const Sequence& sequence, const Dim& position) {
  if (position == 0) return 0;
  if (position == sequence.length()) return sequence.count();
  if (const auto shape = sequence.CommonShape()) return position * Product(*shape);
  if (const auto& tensors = sequence.facts.tensors; tensors && position.constant()) {
    Dim start;
    for (int64_t i = 0; i < *position.constant(); ++i) start = start + (*tensors)[i]->type.count();
    return start;
  }
  // Reading a tensor's own row takes no time that grows with the sequence.
  const Dim start = ProvablyAtMost(position + 1, sequence.length())
                        ? ReadWord(b, sequence, position, kStartColumn)
                        : ReadExtent(b, Narrow(b, Boundaries(b, sequence), 0, position, 1));
  return Min(start, sequence.count());
}

// Replaces tensors begin..end-1 by those of `middle`.
Sequence Splice(Builder& b, const Sequence& sequence, const Dim& begin, const Dim& end,
                const Values& middle) {
  const Dim first = StartOf(b, sequence, begin);
  const Dim last = begin == end ? first : StartOf(b, sequence, end);
  Values elements = {Narrow(b, sequence.elements, 0, 0, first)};
  Values rows = {Narrow(b, sequence.layout, 0, 0, begin)};
  SequenceFacts facts = sequence.facts;
  Dim next = first;
  for (const Value* tensor : middle) {
    elements.push_back(Flatten(b, tensor));
    rows.push_back(Rows(b, RowOf(next, tensor->shape())));
    facts = JoinFacts(facts, FactsOfShape(tensor->shape()));
    next = next + tensor->type.count();
  }
  if (end != sequence.length()) {
    elements.push_back(Narrow(b, sequence.elements, 0, last, sequence.count() - last));
    rows.push_back(b.Apply(Fn::kAdd, {Narrow(b, sequence.layout, 0, end, sequence.length() - end),
                                      Word(b, kStartColumn, next - last)}));
  }
  facts.tensors.reset();
  if (sequence.facts.tensors && begin.constant()) {
    Values tensors = *sequence.facts.tensors;
    tensors.insert(tensors.erase(tensors.begin() + begin.offset(), tensors.begin() + end.offset()),
                   middle.begin(), middle.end());
    facts = FactsOfTensors(tensors);
  }
  return {b.Emit(Concat{0}, elements), b.Emit(Concat{0}, rows), facts};
}

void RequireNotKnownEmpty(const Sequence& sequence) {
  if (sequence.facts.known_empty) throw UserError("the sequence is empty");
}

int RequireDeclared(std::optional<int> rank) {
  if (rank) return *rank;
  throw Unsupported(
      "the rank of the sequence's tensors must be known when compiling; declare this node's "
      "output with a shape, or give --shape for a sequence that is an input");
}

std::string OtherRankText(int rank) {
  return std::format("a tensor of the sequence does not have the declared rank {}", rank);
}

}  // namespace

Sequence Sequence::Of(const OnnxValue& value) {
  Ensure(value.kind == ValueKind{.is_sequence = true}, "a value is not a sequence");
  Sequence sequence = {value.parts[0], value.parts[1], value.sequence};
  // A loop's first guess at the facts may lag behind its guess at the length.
  auto& tensors = sequence.facts.tensors;
  if (tensors && sequence.length() != std::ssize(*tensors)) tensors.reset();
  return sequence;
}

OnnxValue Sequence::ToValue() const { return {{.is_sequence = true}, {elements, layout}, facts}; }

std::optional<Shape> Sequence::CommonShape() const {
  if (!facts.extents) return std::nullopt;
  Shape shape;
  for (const std::optional<Dim>& extent : *facts.extents) {
    if (!extent) return std::nullopt;
    shape.push_back(*extent);
  }
  return shape;
}

Sequence MakeSequence(Builder& b, DType dtype, const Values& tensors) {
  Values elements = {b.Literal(Tensor(dtype, {0}))};
  std::vector<Dim> words;
  Dim start;
  for (const Value* tensor : tensors) {
    elements.push_back(Flatten(b, tensor));
    std::ranges::copy(RowOf(start, tensor->shape()), std::back_inserter(words));
    start = start + tensor->type.count();
  }
  return {b.Emit(Concat{0}, elements), Rows(b, words), FactsOfTensors(tensors)};
}

const Value* LayoutOfSlices(Builder& b, const Shape& shape, int axis, const Value* offsets,
                            const Value* sizes) {
  auto spread = [&](const Value* vector, int column, const Dim& factor) {
    return b.Apply(Fn::kMul,
                   {b.Emit(Reshape{{vector->shape()[0], 1}}, {vector}), Word(b, column, factor)});
  };
  Shape common = shape;
  if (sizes != nullptr) common[axis] = 1;
  const Value* layout = spread(offsets, kStartColumn, Product(common));
  if (sizes != nullptr) {
    common[axis] = 0;
    layout = b.Apply(Fn::kAdd, {layout, spread(sizes, kExtentColumns + axis, 1)});
  }
  return b.Apply(Fn::kAdd, {layout, Rows(b, RowOf(0, common))});
}

Sequence InsertAt(Builder& b, const Sequence& sequence, const Dim& position, const Value* tensor) {
  if (tensor->dtype() != sequence.elements->dtype()) {
    throw UserError("a tensor of {} cannot go into a sequence of {}", ToString(tensor->dtype()),
                    ToString(sequence.elements->dtype()));
  }
  return Splice(b, sequence, position, position, {tensor});
}

Sequence EraseAt(Builder& b, const Sequence& sequence, const Dim& position) {
  return Splice(b, sequence, position, position + 1, {});
}

const Value* TensorAt(Builder& b, const Sequence& sequence, const Dim& position,
                      std::optional<int> declared_rank) {
  RequireNotKnownEmpty(sequence);
  if (sequence.facts.tensors && position.constant()) {
    return sequence.facts.tensors->at(position.offset());
  }
  auto extents = sequence.facts.extents;
  if (!extents) {
    const int rank = RequireDeclared(declared_rank);
    b.RequireAtMost(rank, SYLVITE_MAX_RANK, OtherRankText(rank));
    b.RequireEqual(ReadWord(b, sequence, position, kRankColumn), rank, OtherRankText(rank));
    extents.emplace(rank);
  }
  Shape shape;
  for (const std::optional<Dim>& extent : *extents) {
    const int column = kExtentColumns + static_cast<int>(shape.size());
    shape.push_back(extent ? *extent : ReadWord(b, sequence, position, column));
  }
  const Dim count = Product(shape);
  Dim start = position * count;
  if (!sequence.CommonShape()) {
    start = ReadWord(b, sequence, position, kStartColumn);
    b.RequireAtMost(start + count, sequence.count(), "the sequence's layout is wrong");
  }
  return b.Emit(Reshape{shape}, {Narrow(b, sequence.elements, 0, start, count)});
}

Sequence WithRank(Builder& b, Sequence sequence, std::optional<int> declared_rank) {
  RequireNotKnownEmpty(sequence);
  if (sequence.facts.extents) return sequence;
  const int rank = RequireDeclared(declared_rank);
  b.RequireAtMost(rank, SYLVITE_MAX_RANK, OtherRankText(rank));
  RequireAll(b, b.Apply(Fn::kEq, {Column(b, sequence.layout, kRankColumn), b.DimScalar(rank)}),
             OtherRankText(rank));
  sequence.facts.extents.emplace(rank);
  return sequence;
}

void RequireCommonExtent(Builder& b, Sequence& sequence, int axis, const std::string& message) {
  std::optional<Dim>& extent = sequence.facts.extents.value()[axis];
  if (extent) return;
  extent = ReadWord(b, sequence, 0, kExtentColumns + axis);
  const Value* all = Column(b, sequence.layout, kExtentColumns + axis);
  RequireAll(b, b.Apply(Fn::kEq, {all, b.DimScalar(*extent)}), message);
}

const Value* IsWellFormed(Builder& b, const Sequence& sequence,
                          const std::optional<Shape>& declared) {
  const Dim& length = sequence.length();
  // Bounds on each word. Extents beyond the rank are taken as 1.
  std::vector<Dim> least(kLayoutColumns, 0), most(kLayoutColumns, kMaxDim);
  most[kRankColumn] = SYLVITE_MAX_RANK;
  if (declared) {
    least[kRankColumn] = most[kRankColumn] = RowOf(0, *declared)[kRankColumn];
    for (size_t axis = 0; axis < declared->size(); ++axis) {
      least[kExtentColumns + axis] = (*declared)[axis].range().min;
      most[kExtentColumns + axis] = (*declared)[axis].range().max;
    }
  }
  std::vector<Dim> axes;
  for (int column = 0; column < kLayoutColumns; ++column)
    axes.emplace_back(column - kExtentColumns);
  const Value* ranks = b.Emit(Slice{{0, kRankColumn}, {1, 1}, {length, 1}}, {sequence.layout});
  const Value* is_used =
      b.Apply(Fn::kLt, {Rows(b, axes), b.Apply(Fn::kMax, {ranks, b.DimScalar(0)})});
  const Value* words = b.Apply(Fn::kSelect, {is_used, sequence.layout, b.DimScalar(1)});
  const Value* in_range = b.Apply(Fn::kAnd, {b.Apply(Fn::kLe, {Rows(b, least), words}),
                                             b.Apply(Fn::kLe, {words, Rows(b, most)})});

  // In f64, a product of extents cannot wrap, and is exact wherever it could be right.
  auto widen = [&](const Value* value) { return b.Emit(Cast{DType::kF64}, {value}); };
  const Value* extents =
      b.Emit(Slice{{0, kExtentColumns}, {1, 1}, {length, SYLVITE_MAX_RANK}}, {words});
  const Value* counts = Flatten(b, b.Emit(Reduce{Fn::kMul, 1}, {widen(extents)}));
  const Value* ends = b.Apply(Fn::kAdd, {widen(Column(b, sequence.layout, kStartColumn)), counts});
  const Value* tiles =
      b.Apply(Fn::kEq, {widen(Boundaries(b, sequence)),
                        b.Emit(Concat{0}, {b.Literal(Tensor(DType::kF64, {1})), ends})});
  return b.Apply(Fn::kAnd, {All(b, in_range), All(b, tiles)});
}

const Value* Column(Builder& b, const Value* layout, int column) {
  return Flatten(b, b.Emit(Slice{{0, column}, {1, 1}, {layout->shape()[0], 1}}, {layout}));
}

Dim ReadExtent(Builder& b, const Value* value) {
  if (const auto known = KnownElements(value)) return known->front();
  Dim symbol = b.FreshSymbol({0, kMaxDim});
  b.EmitAll(ToDim{symbol}, {b.Emit(Reshape{}, {value})});
  return symbol;
}

}  // namespace sylvite
