#pragma once

// Functions composed of the primitives. So they vectorise, need no libm, and give the same bits
// on every target and when folded.

#include "ir/builder.h"

namespace sylvite {

// Between any two element types. It is Cast, extended to the storage types with one rounding.
const Value* Convert(Builder& b, const Value* x, DType to);

// These two take any number. Integers wrap; a float changes in its sign bit alone.
const Value* Neg(Builder& b, const Value* x);
const Value* Abs(Builder& b, const Value* x);
// Of a bool, or of each bit of an integer.
const Value* Not(Builder& b, const Value* x);

// The rest take any float type. They compute f16 and bf16 in f32, and round the result.

const Value* IsNaN(Builder& b, const Value* x);
const Value* Floor(Builder& b, const Value* x);
const Value* Ceil(Builder& b, const Value* x);
const Value* Round(Builder& b, const Value* x);  // Ties go to even.

// Within 4 ulp everywhere, with C's results for zeros, infinities and NaN.
const Value* Exp(Builder& b, const Value* x);
const Value* Log(Builder& b, const Value* x);
const Value* Tanh(Builder& b, const Value* x);
const Value* Sigmoid(Builder& b, const Value* x);
const Value* Erf(Builder& b, const Value* x);
// The operands have one element type, and are broadcast against each other.
const Value* Pow(Builder& b, const Value* x, const Value* y);

}  // namespace sylvite
