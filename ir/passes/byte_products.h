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

struct ByteMethod {
  DType bytes;
  DType sums;  // i32, or f32 if that holds them exactly. The weights have this type too.
  int depth;   // The terms that the instruction takes together.
  // Whether its kernel reads the bytes however they lie, and supplies a zero point that is constant
  // as their padding.
  bool pads;
  int side;  // Of a tile for Winograd's method, or 3 for the direct sum.
};

// The same sums as i32, from the bytes.
const Value* MultiplyBytes(Builder& b, Op op, const ByteProduct& product, const Value* weights,
                           const ByteMethod& method);

// A u8 less 128 as an i8, or an i8 plus 128 as a u8.
const Value* Flip(Builder& b, const Value* bytes);
// What `bytes` is the Flip of, or null.
const Value* BeforeFlip(const Value* bytes);

}  // namespace sylvite
