#include <algorithm>
#include <format>
#include <ranges>

#include "schedule/families/pointwise/family.h"

namespace sylvite {
namespace {

// The most vectors that a store may interleave: enough for the four channels of an RGBA pixel.
constexpr int64_t kMostInterleaved = 4;

bool IsShort(const Dim& extent) { return extent.constant().value_or(kMaxDim) <= kMostInterleaved; }

}  // namespace

void Pointwise::Default(const Sizing& sizing) {
  const Nest& nest = sizing.nest;
  inner_axis = sizing.TransposedAxis();
  // This is where an image's channels come together in its pixels, or are repeated.
  const bool is_repeating = inner_axis == 0 && nest.tables.empty() && nest.axes.size() > 1 &&
                            Typical(nest.extent(1)) >= sizing.Lanes() && nest.computed.empty() &&
                            nest.axes[0].strides.back() == 0 && nest.axes[1].strides.back() == 1;
  interleave = (inner_axis == 1 || is_repeating) && IsShort(nest.extent(0)) &&
               nest.axes[1].strides[Nest::kResult] == nest.extent(0) &&
               sizing.core.interleaves_cheaply;
  if (interleave) inner_axis = 0;
  // Several vectors share the work on a position that a Gather has for all of them.
  const auto picks_runs = [&](const auto& entry) {
    return nest.axes[0].strides[entry.second.access] == 1;
  };
  const bool shares = std::ranges::any_of(nest.tables, picks_runs) && !sizing.thrift.small_code &&
                      nest.extent(0) == RoundUp(nest.extent(0), 2 * sizing.Lanes()) &&
                      sizing.Lanes() > 1;
  vectors = interleave ? Fit(sizing.Lanes(), 1, nest.extent(1))
                       : Fit(sizing.WideLanes(), shares ? 2 : 1, nest.extent(0));

  // The work is repeated for each line of a block, so it must be short.
  constexpr size_t kMostOperations = 4;
  transpose = inner_axis != 0 && sizing.core.interleaves_cheaply && !sizing.thrift.small_code &&
              nest.tables.empty() && nest.computed.size() <= kMostOperations &&
              nest.axes[0].strides[Nest::kResult] == 1 &&
              std::ranges::all_of(nest.axes[inner_axis].strides | std::views::drop(1),
                                  [](const Dim& stride) { return stride == 0 || stride == 1; });
  transpose = Transposes(nest);
}

bool Pointwise::Transposes(const Nest& nest) const {
  const auto is_long = [&](int axis) { return nest.extent(axis).constant().value_or(0) > 1; };
  return transpose && inner_axis != 0 && is_long(0) && is_long(inner_axis);
}

void Pointwise::Check(const Limits& limits) const {
  const Nest& nest = limits.nest;
  limits.CheckVectors("vectors", vectors);
  Limits::Within("inner_axis", inner_axis, 0, std::ssize(nest.axes) - 1);
  Limits::Require(
      !interleave || (nest.axes.size() > 1 && IsShort(nest.extent(0)) && inner_axis == 0),
      std::format("interleave is only for an innermost axis of up to {}, and no inner_axis",
                  kMostInterleaved));
}

Footprint Pointwise::Measure(const Nest& nest) const {
  Shape loops = nest.StoredExtents();
  if (interleave) loops.erase(loops.begin());
  if (Transposes(nest)) {
    for (const int axis : {0, inner_axis})
      loops[axis] = CeilDiv(loops[axis], BlockSide(vectors.lanes, loops[axis].offset()));
  } else {
    loops[0] = CeilDiv(loops[0], vectors.width());
  }
  Footprint footprint = {.outer_loops = loops};
  // The operand that takes the most room is the one worth writing over.
  for (int access = 1; !interleave && inner_axis == 0 && access < std::ssize(nest.accesses);
       ++access) {
    const bool is_whole =
        nest.axes[0].strides[access] == 1 && nest.axes.back().strides[access] != 0;
    if (is_whole &&
        (!footprint.sweep || nest.StoredBytes(access) > nest.StoredBytes(footprint.sweep->access)))
      footprint.sweep = {access, 0, vectors.width()};
  }
  return footprint;
}

}  // namespace sylvite
