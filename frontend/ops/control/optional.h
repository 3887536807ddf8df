#pragma once

#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// `present` is a scalar bool, and `value` is not an optional.
OnnxValue MakeOptional(const Value* present, OnnxValue value);

// What an optional holds, which it must. Any other value is given back as it is.
OnnxValue RequirePresent(Builder& b, OnnxValue value);

}  // namespace sylvite
