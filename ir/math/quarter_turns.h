#pragma once

#include "ir/math/formula.h"

namespace sylvite {

// An angle as count * pi/2 + rest.
struct QuarterTurns {
  Formula count;  // An integer as wide as the angle, of which the low two bits are right.
  Formula rest;   // Within 0.89 of zero, and good to its last place however small it is.
};

// For an f32 or f64 of any size that is not negative. The rest of infinity is NaN.
QuarterTurns SplitAngle(Formula angle);

// What rounding pi/4 to the type of `x` leaves out.
inline double QuarterPiRest(Formula x) {
  return x.is_f64() ? 3.061616997868383e-17 : -2.1855695000931213e-08;
}

}  // namespace sylvite
