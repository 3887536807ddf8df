#pragma once

// The forms that all quantised operators are made of. Passes look for exactly these.

#include <cstdint>

#include "frontend/node_context.h"
#include "ir/builder.h"
#include "ir/math.h"
#include "ir/math/formula.h"

namespace sylvite {

// Each `zero` has the type of the quantised values and broadcasts onto them. Null is zero.

// x - zero: as i32 for integers, and as f32 for floats.
Formula Centered(Builder& b, const Value* x, const Value* zero);
// (x - zero) * scale, as f32.
Formula Dequantize(Builder& b, const Value* x, const Value* scale, const Value* zero);
// Rounds `steps`, an f32 that is already divided by the scale, to even; adds `zero`; and saturates.
// NaN gives the least integer.
const Value* Quantize(Formula steps, const Value* zero, DType to);

inline Formula AsF32(Builder& b, const Value* x) { return {b, Convert(b, x, DType::kF32)}; }

// Shapes a scale or zero point, which is one number or a vector, to broadcast along `axis` of a
// tensor of this shape. Null stays null.
const Value* PerAxis(Builder& b, const Value* parameter, const Shape& shape, int64_t axis);

// Runs another operator's importer on these inputs, with the node's attributes.
Formula ImportOn(NodeContext& node, const Importer& importer, Values inputs);

// The fields of `bits` in the bytes along the last axis, as u8. Each run of `group` bytes gives its
// lowest fields first, then the next ones, and so on.
Formula UnpackFields(Builder& b, const Value* bytes, int bits, int64_t group = 1);

// Repeats each entry along `axis`, so that what belongs to a block meets each of its elements.
const Value* RepeatEach(Builder& b, const Value* x, int axis, const Dim& times);

struct Quantized {
  const Value *x, *scale, *zero;
};
// `x` as u8, with a scale and a zero point that span zero and its elements, or those of each row.
Quantized QuantizeDynamically(Builder& b, const Value* x, bool by_rows = false);

// left @ right as f32, from an exact product of the integers. `right` is a matrix, and only its
// scale and zero point may differ by column.
Formula ScaledProduct(Builder& b, const Quantized& left, const Quantized& right);

}  // namespace sylvite
