#pragma once

// The IR has no strings. A string tensor is a tensor of row numbers, which any move can take, and a
// table u8[rows, width] whose row 0 is the empty string. Its "text" is u8[shape..., width], as at a
// port.

#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// For a tensor from a file or an attribute, of any type.
OnnxValue LiteralValue(Builder& b, const Tensor& tensor);

OnnxValue FromText(Builder& b, const Value* text);
const Value* TextOf(Builder& b, const Value* rows, const Value* table);
inline const Value* TextOf(Builder& b, const OnnxValue& strings) {
  return TextOf(b, strings.tensor(), strings.table);
}

// How many strings a text has, and its shape without the width.
Dim StringCount(const Value* text);
Shape StringShape(const Value* text);
const Value* Widened(Builder& b, const Value* text, const Dim& width);

// A tensor that is made of the elements of `source`, so with its table if it has one.
OnnxValue WithTableOf(const OnnxValue& source, const Value* tensor);

// For each element, the i64 position of the last key that equals it, or else the number of keys.
// The two are both strings, both floats or both integers. Any NaN equals any other.
const Value* LookUp(Builder& b, const OnnxValue& x, const Tensor& keys);

// Cast, where either type may be a string.
OnnxValue ConvertValue(Builder& b, const OnnxValue& x, DType to);

}  // namespace sylvite
