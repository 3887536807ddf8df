#include <utility>

#include "ir/sliding.h"
#include "schedule/families/planes/family.h"

namespace sylvite {

std::optional<Planes> Planes::Arrange(const Node* leader, NestBuilder& builder) {
  if (leader == nullptr || !HasFewOutputs(*leader)) return std::nullopt;
  std::vector<Dim> input = builder.StridesOf(leader->inputs[0]);
  const std::vector<Dim> weights = builder.StridesOf(leader->inputs[1]);
  const Dim channel_stride = std::exchange(input.back(), 0);
  const std::vector<Dim> pixel_strides = input;
  const std::vector<Side> sides = TakeSides(*leader, input, weights);
  const bool has_one_tap = std::ranges::all_of(sides, [](const Side& side) {
    return side.taps == 1 && side.stride == 1 && !side.pads_before && !side.pads_after;
  });
  Planes planes = {leader->output(),
                   builder.AddAccess(leader->inputs[0], has_one_tap ? pixel_strides : input),
                   builder.AddAccess(leader->inputs[1], {weights.back()}),
                   leader->inputs[0]->shape().back().offset(),
                   channel_stride,
                   weights.end()[-2],
                   sides};
  if (!has_one_tap) return planes;

  // Without a window, a vector may run on from one row of the image into the next.
  const Axis outputs = builder.TakeAxis(0);
  std::vector<Axis>& axes = builder.nest.axes = builder.Coalesced(builder.nest.axes);
  planes.sides.resize(1);
  planes.sides[0].input_extent = axes[0].extent;
  planes.sides[0].input_stride = std::exchange(axes[0].strides[planes.input], 0);
  if (axes.size() == 1) axes.push_back(builder.UnitAxis());
  axes.insert(axes.begin(), outputs);
  return planes;
}

}  // namespace sylvite
