#include <utility>

#include "ir/sliding.h"
#include "schedule/families/sides.h"

namespace sylvite {

std::vector<Side> TakeSides(const Node& node, std::vector<Dim>& input,
                            const std::vector<Dim>& weights) {
  const Sliding& sliding = SlidingOf(node);
  const Shape taps = TapsOf(node);
  const Shape& extents = node.inputs[0]->shape();
  std::vector<Side> sides;
  for (size_t i = taps.size(); i-- > 0;) {
    sides.push_back({.taps = taps[i],
                     .before = sliding.before[i],
                     .input_extent = extents[i + 1],
                     .input_stride = std::exchange(input[i + 1], 0),
                     .weight_stride = weights[i],
                     .stride = sliding.strides[i],
                     .dilation = sliding.dilations[i],
                     .pads_before = sliding.before[i] != 0,
                     .pads_after = !ProvablyAtMost(Overhang(sliding, taps, extents, i), 0)});
  }
  return sides;
}

std::vector<Sweep::Step> StepsOf(const std::vector<Side>& sides) {
  std::vector<Sweep::Step> steps;
  for (const Side& side : sides)
    steps.push_back({side.stride, side.before, side.input_extent, side.input_stride});
  return steps;
}

void AppendDims(const std::vector<Side>& sides, std::vector<Dim>& dims) {
  for (const Side& side : sides) {
    dims.insert(dims.end(), {side.taps, side.before, side.input_extent, side.input_stride,
                             side.weight_stride, side.stride, side.dilation});
  }
}

}  // namespace sylvite
