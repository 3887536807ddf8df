#pragma once

#include <vector>

#include "ir/graph.h"
#include "schedule/sweep.h"

namespace sylvite {

// How a window's taps move along one spatial axis.
struct Side {
  Dim taps, before, input_extent, input_stride, weight_stride;
  int64_t stride, dilation;
  bool pads_before, pads_after;
};

// The sides of a node that has a window, from its last spatial axis to its first. `input` and
// `weights` are its operands' strides, and the spatial ones are taken out of `input`.
std::vector<Side> TakeSides(const Node& node, std::vector<Dim>& input,
                            const std::vector<Dim>& weights);

// The sides as a Sweep takes them.
std::vector<Sweep::Step> StepsOf(const std::vector<Side>& sides);

void AppendDims(const std::vector<Side>& sides, std::vector<Dim>& dims);

}  // namespace sylvite
