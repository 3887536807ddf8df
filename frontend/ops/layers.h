#pragma once

// Parts that importers are put together from.

#include <initializer_list>
#include <string>
#include <string_view>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite {

// A string attribute, which must be one of `choices`. Where there is none, the first.
std::string ReadOneOf(NodeContext& node, const std::string& name,
                      std::initializer_list<std::string_view> choices);
// An integer attribute, which must be there and lie in 1..kMaxDim.
int64_t ReadCount(NodeContext& node, const std::string& name);
// The type to work in: f64 if the attribute asks for it, and otherwise that of input 0.
DType ReadPrecision(NodeContext& node, const std::string& name);

// Converts the node's f16 and bf16 inputs to f32, and gives the type that input `index` had.
DType Widen(NodeContext& node, size_t index = 0);

void RequireExactRank(const Value* value, int rank, std::string_view what);
// Builder::Conform, with a message that names the value and both shapes. Null is refused.
const Value* WithShape(Builder& b, const Value* value, const Shape& shape, std::string_view what);
// extent / parts, which must leave no remainder.
Dim DivideEvenly(Builder& b, const Dim& extent, const Dim& parts, std::string_view what);

// Positions, as i32.
Formula Counting(Builder& b, const Dim& count, int axis, int rank);

Formula FloorOf(Formula x);
Formula CeilOf(Formula x);
Formula SquareRoot(Formula x);
// A row of nothing but -infinity gives NaN, unless `zeros_if_all_masked`. A `sink` is one more
// element of each row, which takes its share but is left out of the result.
const Value* SoftmaxAlong(Builder& b, const Value* x, int axis, bool zeros_if_all_masked = false,
                          const Value* sink = nullptr);

}  // namespace sylvite
