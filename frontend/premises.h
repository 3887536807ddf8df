#pragma once

// What is known, at a node, of the conditions that lead there.

#include <optional>
#include <utility>
#include <vector>

#include "ir/builder.h"

namespace sylvite {

// Conditions, each one bool, with their values.
using Premises = std::vector<std::pair<const Value*, bool>>;

// A condition as 0 or 1, if it depends on shapes alone.
std::optional<Dim> TruthOf(const Value* condition);

std::optional<bool> Decide(const Value* condition, const Premises& premises);

// The condition that `selector`, one i64, has this value.
const Value* Selects(Builder& b, const Value* selector, int64_t value);

// Of the `candidates`, which hold the selector's value, those that the premises leave. At least one
// stays, even in code that never runs.
Ints PossibleValues(Builder& b, const Value* selector, const Ints& candidates,
                    const Premises& premises);

}  // namespace sylvite
