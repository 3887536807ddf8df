#pragma once

// Reading an image between its pixels. Each point has a few taps, and those are an axis of a
// tensor, so any interpolation in any number of dimensions is one gather and one reduction.

#include <optional>
#include <vector>

#include "ir/math/formula.h"

namespace sylvite {

// Where points read one axis of an image. The shapes are [batch, taps, points...], and those for
// different axes broadcast against each other but for their taps.
struct Taps {
  Formula index;  // i32. With -1, the tap reads zero.
  std::optional<Formula> weight;
};

// `coordinate` has one tap, and counts in pixels. The indices may lie anywhere.
Taps NearestTaps(Formula coordinate);
Taps LinearTaps(Formula coordinate);
Taps CubicTaps(Formula coordinate);

// These bring indices within an axis of `extent` pixels.
Formula ZeroOutside(Formula index, const Dim& extent);
Formula Clamped(Formula index, const Dim& extent);

// `image` is [batch, spatial..., channels], and has `taps` for each spatial axis. Combines the
// weighted pixels at each point, and gives [batch, points..., channels].
const Value* Sample(Builder& b, const Value* image, const std::vector<Taps>& taps, Fn combine);

}  // namespace sylvite
