#pragma once

// More functions in the manner of ir/math.h. They take any float type, and are within 4 ulp
// everywhere, with C's results for zeros, infinities and NaN.

#include "ir/builder.h"

namespace sylvite {

const Value* Sin(Builder& b, const Value* x);
const Value* Cos(Builder& b, const Value* x);
const Value* Tan(Builder& b, const Value* x);
const Value* Asin(Builder& b, const Value* x);
const Value* Acos(Builder& b, const Value* x);
const Value* Atan(Builder& b, const Value* x);

const Value* Sinh(Builder& b, const Value* x);
const Value* Cosh(Builder& b, const Value* x);
const Value* Asinh(Builder& b, const Value* x);
const Value* Acosh(Builder& b, const Value* x);
const Value* Atanh(Builder& b, const Value* x);

const Value* Expm1(Builder& b, const Value* x);     // exp(x) - 1.
const Value* Log1p(Builder& b, const Value* x);     // log(1 + x).
const Value* Softplus(Builder& b, const Value* x);  // log(1 + exp(x)).
// exp(min(x, 0)) - 1.
const Value* ExpMinusOneBelowZero(Builder& b, const Value* x);

}  // namespace sylvite
