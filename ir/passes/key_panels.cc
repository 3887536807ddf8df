#include "ir/passes/key_panels.h"

#include <cstdint>

#include "ir/cursor.h"
#include "ir/passes/patterns.h"

namespace sylvite {
namespace {

// The register tiles of all targets divide this, or nearly.
constexpr int64_t kPanelWidth = 64;
constexpr int64_t kFloatsPerLine = 16;

// `value` at the start of memory of this shape.
const Value* Stored(Builder& b, const Value* value, const Shape& shape) {
  return b.Emit(Insert{Shape(value->rank(), 0)},
                {b.Emit(Uninitialized{{value->dtype(), shape}}, {}), value});
}

const Value* StoredSwapped(Builder& b, const Value* value, int axis) {
  value = b.Emit(SwapWithNext(value->rank(), axis), {value});
  return Stored(b, value, value->shape());
}

}  // namespace

const Value* MultiplyByPanels(Builder& outer, Builder& inner, const Value* queries,
                              const Value* keys) {
  const int rank = keys->rank();
  const Dim count = keys->shape().back(), panels = CeilDiv(count, kPanelWidth);
  Pad to_panels{Shape(rank, 0), Shape(rank, 0)};
  to_panels.after[rank - 2] = panels * kPanelWidth - count;
  keys = outer.Emit(to_panels, {outer.Emit(SwapWithNext(rank, rank - 2), {keys}),
                                outer.Scalar(keys->dtype(), 0)});
  Shape shape = keys->shape();
  shape[rank - 2] = kPanelWidth;
  shape.insert(shape.end() - 2, panels);
  keys = StoredSwapped(outer, outer.Emit(Reshape{shape}, {keys}), rank - 1);

  // The panels are a batch of the product, and then go side by side.
  Shape scores = queries->shape();
  shape = queries->shape();
  shape.insert(shape.end() - 2, 1);
  queries = inner.Emit(Reshape{shape}, {queries});
  shape[rank - 2] = panels;
  const Value* product = inner.Emit(MatMul{}, {inner.Emit(Broadcast{shape}, {queries}), keys});
  scores.back() = panels * kPanelWidth;
  product = inner.Emit(Reshape{scores}, {StoredSwapped(inner, product, rank - 2)});
  scores.back() = count;
  return inner.Emit(FilledPart(scores), {product});
}

const Value* WithAlignedRows(Builder& b, const Value* matrix) {
  Shape shape = matrix->shape();
  shape.back() = RoundUp(shape.back(), kFloatsPerLine);
  return b.Emit(FilledPart(matrix->shape()), {Stored(b, matrix, shape)});
}

}  // namespace sylvite
