#include "ir/passes/runs.h"

#include <optional>

#include "ir/cursor.h"
#include "ir/passes/patterns.h"
#include "ir/strided.h"

namespace sylvite {
namespace {

// How a kernel would read the value. What cannot be a view is copied, and so is dense.
Strided AsRead(const Value* value) {
  const std::optional<Strided> view =
      IsViewed(value) ? ApplyView(AsRead(value->operand()), value->producer->op) : std::nullopt;
  return view.value_or(Dense(value->shape()));
}

}  // namespace

int64_t RunLength(const Op& op, const Value* weights) {
  const auto* conv = std::get_if<Conv>(&op);
  const bool spans_pixels = conv != nullptr && conv->groups == 1 && weights->rank() > 2 &&
                            conv->sliding.dilations.back() == 1;
  return (weights->shape().end()[-2] * (spans_pixels ? weights->shape().end()[-3] : 1)).offset();
}

const Value* InWholeRuns(Builder& b, const Op& op, const Value* left, const Value* weights,
                         int depth) {
  const int64_t channels = weights->shape().end()[-2].offset();
  if (depth == 1 || (channels % depth == 0 && AsRead(left).strides.back() == 1)) return left;
  const bool is_conv = std::holds_alternative<Conv>(op);
  Pad pad{Shape(left->rank(), 0), Shape(left->rank(), 0)};
  const Value* filler = b.Scalar(left->dtype(), 0);
  // Padding is stored anyway, and the spare rows need not be told from it.
  if (is_conv && left->From<Pad>() != nullptr) {
    pad = *left->From<Pad>();
    filler = left->operand(1);
    left = left->operand();
  }
  const Dim spare = CeilDiv(depth, channels);
  Dim& rows = pad.after[is_conv ? 1 : left->rank() - 2];
  rows = rows + spare;
  const Value* stored = b.Emit(pad, {left, filler});
  return is_conv ? stored : b.Emit(FilledPart(left->shape()), {stored});
}

}  // namespace sylvite
