#pragma once

// Integer products for instructions that multiply bytes. NarrowProducts leaves the activations as
// i16, less their zero point. These read the bytes, and take the zero point off the sums.

#include <optional>
#include <vector>

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// A product of views(bytes - zero) and constant weights.
struct ByteProduct {
  const Value* bytes;
  const Value* zero;  // Null if there is none.
  std::vector<const Node*> views;
  Tensor weights;  // As [batches..., terms, columns].
};

// Nothing if the i32 MatMul or Conv is not of that form.
std::optional<ByteProduct> MatchByteProduct(const Op& op, const Values& inputs);

// The same sums, from bytes of type `dtype`.
const Value* MultiplyBytes(Builder& b, Op op, const ByteProduct& product, const Value* weights,
                           DType dtype);

// A u8 less 128 as an i8, or an i8 plus 128 as a u8.
const Value* Flip(Builder& b, const Value* bytes);

}  // namespace sylvite
