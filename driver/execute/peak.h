#pragma once

// What one core of this machine can do at best, for figures that are shares of that.

#include "targets/target.h"

namespace sylvite {

// f32 multiply-adds a second, with the vectors of a target that runs natively.
double MeasureMultiplyAddPeak(const Target& target);

// Bytes read a second, from a buffer that no cache holds.
double MeasureMemoryBandwidth();

}  // namespace sylvite
