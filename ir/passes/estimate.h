#pragma once

// Quantising without a floating-point unit. No integer multiplier matches the floats at all of a
// byte's thresholds, since those round twice. But one that is off by less than a known amount does,
// except very near a tie, and only there must the floats decide.

#include <optional>

#include "ir/builder.h"
#include "ir/passes/magnitudes.h"
#include "ir/rewrite.h"

namespace sylvite {

struct Estimate {
  const Value* rounded;      // An i32. Beyond any byte's range it may be off by one.
  const Value* is_doubtful;  // Otherwise it is exact.
};

// round(steps) + zero, if the old graph's `steps` are integers times constants, added up.
std::optional<Estimate> EstimateRounded(Builder& b, const Value* steps, int64_t zero,
                                        Magnitudes& magnitudes, const Copies& copy);

}  // namespace sylvite
