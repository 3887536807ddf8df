#pragma once

// Rewrites that spare a window some of its taps. They may change how a sum is rounded, and so look
// only at shapes and weights.

#include "ir/graph.h"

namespace sylvite {

// Drops the taps of a Conv that meet nothing but padding, and folds a large Window one axis at a
// time.
Graph TrimWindows(const Graph& graph);

// Where much of what a dilated Conv reads is padding, makes each tap a product of its own, over
// just the results for which it lies inside the image. Those products are then added up.
Graph SplitTaps(const Graph& graph);

// The share of a direct Conv's multiply-adds that remain after SplitTaps.
double ShareAfterSplitting(const Conv& conv, const Value* images, const Ints& weights);

}  // namespace sylvite
