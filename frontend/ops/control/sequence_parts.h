#pragma once

// Sequences in terms of their two tensors: the elements end to end, and a layout with a row for
// each. Rows always tile the elements in order. A caller's are checked on entry, and these keep it
// so.

#include <optional>
#include <string>

#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// The columns of a layout, which is sylvite_layout in runtime/sylvite.h.
inline constexpr int kStartColumn = 0;
inline constexpr int kRankColumn = 1;
inline constexpr int kExtentColumns = 2;
inline constexpr int kLayoutColumns = 18;

struct Sequence {
  const Value* elements;
  const Value* layout;
  SequenceFacts facts;

  static Sequence Of(const OnnxValue& value);
  OnnxValue ToValue() const;

  const Dim& length() const { return layout->shape()[0]; }
  const Dim& count() const { return elements->shape()[0]; }
  // The shape of every tensor, if they are known to share one.
  std::optional<Shape> CommonShape() const;
};

Sequence MakeSequence(Builder& b, DType dtype, const Values& tensors);
// Of tensors that have `shape`, except that their extents on `axis` are the i64 vector `sizes`.
// `offsets` are the sums of the sizes before each. If `sizes` is null, all have `shape`, and
// `offsets` counts them.
const Value* LayoutOfSlices(Builder& b, const Shape& shape, int axis, const Value* offsets,
                            const Value* sizes);

// Positions here are in range, and not negative.
Sequence InsertAt(Builder& b, const Sequence& sequence, const Dim& position, const Value* tensor);
Sequence EraseAt(Builder& b, const Sequence& sequence, const Dim& position);
// A tensor's rank must be static. If the facts do not give it, it must be `declared_rank`.
const Value* TensorAt(Builder& b, const Sequence& sequence, const Dim& position,
                      std::optional<int> declared_rank);

// The same sequence, with facts that give its tensors' rank, as above.
Sequence WithRank(Builder& b, Sequence sequence, std::optional<int> declared_rank);
// Requires that the tensors agree on `axis`, and notes it in the facts. There must be at least one.
void RequireCommonExtent(Builder& b, Sequence& sequence, int axis, const std::string& message);

// One bool: whether the rows tile the elements, and each fits `declared` if that is given. An
// extent of that which is a symbol stands for any in its range.
const Value* IsWellFormed(Builder& b, const Sequence& sequence,
                          const std::optional<Shape>& declared);

const Value* Column(Builder& b, const Value* layout, int column);
// One i64 as an extent. Out of range, it is a bad argument.
Dim ReadExtent(Builder& b, const Value* value);

}  // namespace sylvite
