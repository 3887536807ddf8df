#include <algorithm>
#include <ranges>

#include "schedule/families/stencil/family.h"

namespace sylvite {

namespace {

// Up to so many terms, the loads and what follows the window take more time than its sums.
constexpr int kSmallWindow = 9;
// Past so many multiply-adds, a loop over the window's rows costs less than their spills.
constexpr int kMostInLine = 150;

// The count of pixels, up to `most`, that covers a row in the fewest issue slots.
int CheapestPixels(const Sizing& sizing, const Stencil& stencil, int most) {
  const Side& side = stencil.sides[0];
  const Dim& width = sizing.nest.extent(1);
  const int64_t taps = Typical(side.taps);
  // The later maps of a network are narrow, and a tile much wider than its window would mostly pass
  // their end.
  if (!width.constant())
    most = std::min(most, std::max<int>(sizing.core.sums_in_flight, 2 * AtMost(most, side.taps)));
  const auto cost = [&](int count) {
    // Neighbouring pixels share their weights, and the inputs that their windows overlap on.
    const int64_t inputs =
        std::min(count * taps, (count - 1) * side.stride + (taps - 1) * side.dilation + 1);
    const double loads = sizing.core.right_load_cost * static_cast<double>(inputs + taps);
    return Steps(width, count) * (static_cast<double>(count * taps) + loads);
  };
  return std::ranges::min(std::views::iota(1, AtMost(most, width) + 1) | std::views::reverse, {},
                          cost);
}

}  // namespace

bool Stencil::FitsInLine(const Dim& terms, int64_t most) const {
  return terms.constant() && terms.offset() * pixels * channels.count <= most;
}

bool Stencil::UnrollsRows() const {
  return unroll_rows && FitsInLine(sides[0].taps * members, kMostUnrolled);
}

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
  const int lanes = sizing.Lanes() * registers / members * members;
  // Loads lane by lane take all the time, and LLVM can take minutes over thousands of them.
  const Dim& lane_stride = nest.axes[0].strides[input];
  if (nest.extent(0) != 1 && lane_stride != 0 && lane_stride != 1) {
    channels = Fit(lanes, 1, nest.extent(0));
    return;
  }

  if (Typical(Terms()) <= kSmallWindow) {
    const bool has_room = registers == 1 && sides[0].stride == 1;
    pixels = CheapestPixels(sizing, *this, has_room ? core.pixels_in_flight : core.sums_in_flight);
  } else {
    // Each pixel has its sum in a register, and the input that a later tap will read again. A
    // group has more of those.
    const int room = dot->sum == DType::kI32 ? core.sums_in_flight / 2
                                             : (isa.vector_registers - 4) / (members > 2 ? 4 : 2);
    pixels = CheapestPixels(sizing, *this,
                            AtMost(room, kMostUnrolled / Typical(sides[0].taps * members)));
  }
  channels = Fit(lanes, nest.extent(0).constant() ? std::max(4 / pixels, 1) : 1, nest.extent(0));
  if (thrift.small_code) return;
  unroll_taps = FitsInLine(Terms(), kMostInLine);
  unroll_rows = true;
  // A window's sum is short, so a loop after it costs more than one after a matrix product does.
  // In line, the long chains of several pixels also overlap.
  constexpr size_t kLongestChainInLine = 40;
  unroll_stores =
      std::ssize(nest.computed) <= std::max(core.longest_unrolled_epilogue, 8) ||
      (sizing.HasLongChain() && unroll_taps && nest.computed.size() <= kLongestChainInLine);
  const bool has_inner_rows = sides.size() > 1 && Typical(nest.extent(2)) > Typical(sides[1].taps);
  split_borders = has_inner_rows &&
                  (!nest.extent(1).constant() ||
                   (!core.has_spare_issue_slots && (sides[1].pads_before || sides[1].pads_after)));
}

void Stencil::Check(const Limits& limits) const {
  limits.CheckVectors("channels", channels);
  Limits::Within("pixels", pixels, 1, kMostVectors);
  Limits::Require(!unroll_taps || Terms().constant(),
                  "unroll_taps is only for windows of a static size");
  Limits::Require(!split_borders || sides.size() > 1,
                  "split_borders is only for windows of two or more dimensions");
  Limits::Require(members == 1 || (channels.lanes % members == 0 &&
                                   ProvablyAtMost(channels.width(), limits.nest.extent(0))),
                  "the lanes of channels must hold whole groups, and no more than there are");
  limits.CheckTile(channels, pixels, unroll_taps ? Terms().range().max : members);
}

Footprint Stencil::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  loops[0] = CeilDiv(loops[0], channels.width());
  loops[1] = CeilDiv(loops[1], pixels);
  Footprint footprint = {
      .outer_loops = loops,
      .multiply_adds = weights >= 0 ? Product(nest.StoredExtents()) * Terms() : 0,
      .work = 2 * Terms()};
  footprint.sweep = {input, 1, pixels, StepsOf(sides)};
  footprint.dims.push_back(member_stride);
  AppendDims(sides, footprint.dims);
  return footprint;
}

}  // namespace sylvite
