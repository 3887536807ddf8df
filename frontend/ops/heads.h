#pragma once

// The heads of attention, which are [batch, heads, sequence, head size].

#include <optional>
#include <string_view>

#include "ir/builder.h"
#include "ir/math/formula.h"

namespace sylvite {

// From [batch, sequence, heads * head size], and back.
const Value* SplitHeads(Builder& b, const Value* x, const Dim& heads, std::string_view what);
const Value* MergeHeads(Builder& b, const Value* x);

// Each head of `right` serves a run of the heads of `left`. Those are multiplied as more rows, so
// that it is not copied.
const Value* MultiplyHeads(Builder& b, const Value* left, const Value* right);

// The scores of attention, which are [batch, heads, queries, keys]. They are multiplied by `scale`,
// or without one by the inverse square root of the head size.
Formula Scores(Builder& b, const Value* query, const Value* key, std::optional<double> scale);

}  // namespace sylvite
