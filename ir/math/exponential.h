#pragma once

#include <optional>

#include "ir/math/formula.h"

namespace sylvite {

// What rounding ln 2 to the type of `x` leaves out.
inline double Ln2Rest(Formula x) {
  return x.is_f64() ? 2.3190468138462996e-17 : -1.904654299957768e-09;
}

// exp(x + tail), where `tail` holds bits that lie below the last place of `x`.
Formula ExpOfSum(Formula x, std::optional<Formula> tail = std::nullopt);
// exp(x) / 2, which is finite a little further than exp(x).
Formula HalfExp(Formula x);
// 1 - exp(-a), for `a` that is not negative.
Formula OneMinusDecay(Formula a);

}  // namespace sylvite
