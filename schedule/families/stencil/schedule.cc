#include <algorithm>

#include "schedule/families/stencil/family.h"

namespace sylvite {

void Stencil::Default(const Sizing& sizing) {
  const auto& [nest, isa, core, thrift] = sizing;
  dot = weights < 0 ? &isa.float_dot() : &SingleDot(nest, weights, isa);
  const auto chosen = std::ranges::find(isa.dots, chosen_dot.value_or(""), &Dot::name);
  if (chosen != isa.dots.end() &&
      (chosen->terms == 1 || nest.accesses[input].stored == chosen->left))
    dot = &*chosen;
  // The bytes for one register of sums would be too few to load at once.
  zips = dot->terms > 1 && isa.vector_bytes < 32;
  const int registers = zips ? 2 : dot->sum_registers;
  const int lanes = sizing.Lanes() * registers;
  // Loads lane by lane take all the time, and LLVM can take minutes over thousands of them.
  const Dim& lane_stride = nest.axes[0].strides[input];
  if (nest.extent(0) != 1 && lane_stride != 0 && lane_stride != 1) {
    channels = Fit(lanes, 1, nest.extent(0));
    return;
  }
  // Neighbouring pixels share weights and, at stride 1, inputs.
  const bool has_room = registers == 1 && sides[0].stride == 1;
  const int most = Typical(Taps()) > 9 ? core.sums_in_flight / 2
                   : has_room          ? core.pixels_in_flight
                                       : core.sums_in_flight;
  const auto loads = [&](int count) { return Steps(nest.extent(1), count) * (count + 2); };
  for (int count = 1; count <= AtMost(most, nest.extent(1)); ++count) {
    if (loads(count) <= loads(pixels)) pixels = count;
  }
  channels = Fit(lanes, nest.extent(0).constant() ? std::max(4 / pixels, 1) : 1, nest.extent(0));
  if (thrift.small_code) return;
  unroll_taps = Taps().constant() && Typical(Taps()) <= 25;
  // A window's sum is short, so a loop after it costs more than one after a matrix product does.
  unroll_stores = std::ssize(nest.computed) <= std::max(core.longest_unrolled_epilogue, 8);
  split_borders = !core.has_spare_issue_slots && unroll_taps && sides.size() > 1 &&
                  (sides[1].pads_before || sides[1].pads_after) &&
                  Typical(nest.extent(2)) > Typical(sides[1].taps);
}

void Stencil::Check(const Limits& limits) const {
  limits.CheckVectors("channels", channels);
  Limits::Within("pixels", pixels, 1, kMostVectors);
  Limits::Require(!unroll_taps || Taps().constant(),
                  "unroll_taps is only for windows of a static size");
  Limits::Require(!split_borders || sides.size() > 1,
                  "split_borders is only for windows of two or more dimensions");
  limits.CheckTile(channels, pixels, unroll_taps ? Taps().range().max : 1);
}

Footprint Stencil::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  loops[0] = CeilDiv(loops[0], channels.width());
  loops[1] = CeilDiv(loops[1], pixels);
  Footprint footprint = {.outer_loops = loops,
                         .multiply_adds = weights >= 0 ? Product(nest.StoredExtents()) * Taps() : 0,
                         .work = 2 * Taps()};
  footprint.sweep = {input, 1, pixels, StepsOf(sides)};
  AppendDims(sides, footprint.dims);
  return footprint;
}

}  // namespace sylvite
