#pragma once

// Conversions as ONNX's attributes choose them.

#include "frontend/node_context.h"

namespace sylvite {

// Convert, except that a number beyond the range of an 8-bit float gives the nearest within it.
const Value* ConvertSaturating(Builder& b, const Value* x, DType to);
// Reads the attributes `saturate` and `round_mode`.
const Value* ConvertAsNodeSays(NodeContext& node, const Value* x, DType to);

Values ImportBitCast(NodeContext& node);

}  // namespace sylvite
