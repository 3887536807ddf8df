#include "schedule/sweep.h"

#include <algorithm>

namespace sylvite {

std::optional<int64_t> LeadOf(const Nest& nest, const Sweep& sweep) {
  constexpr int64_t kMostSteps = 1 << 22;
  std::vector<Dim> dims = {nest.accesses[sweep.access].offset, nest.accesses[Nest::kResult].offset};
  for (const Axis& axis : nest.axes)
    dims.insert(dims.end(),
                {axis.extent - 1, axis.strides[sweep.access], axis.strides[Nest::kResult]});
  for (const Sweep::Step& window : sweep.windows)
    dims.insert(dims.end(), {window.before, window.extent - 1, window.distance});
  if (std::ranges::any_of(dims, [](const Dim& dim) { return dim.constant().value_or(-1) < 0; }))
    return std::nullopt;

  std::vector<int64_t> counts;
  int64_t steps = 1;
  for (int axis = 0; axis < std::ssize(nest.axes); ++axis) {
    counts.push_back(
        axis < sweep.axis
            ? 1
            : CeilDiv(nest.extent(axis), axis == sweep.axis ? sweep.positions : 1).offset());
    steps *= counts.back();
  }
  if (steps > kMostSteps) return std::nullopt;

  // Going backwards, this is the lowest byte that the later steps read.
  int64_t still_needed = INT64_MAX, lead = 0;
  while (steps-- > 0) {
    int64_t read = dims[0].offset(), written = dims[1].offset() + 1, rest = steps;
    for (int axis = 0; axis < std::ssize(nest.axes); rest /= counts[axis++]) {
      const int64_t extent = nest.extent(axis).offset();
      const int64_t span = std::min<int64_t>(axis < sweep.axis    ? extent
                                             : axis == sweep.axis ? sweep.positions
                                                                  : 1,
                                             extent);
      // The last step may move back, so that it is whole.
      const int64_t first = std::min(rest % counts[axis] * span, extent - span);
      written += (first + span - 1) * nest.axes[axis].strides[Nest::kResult].offset();
      read += first * nest.axes[axis].strides[sweep.access].offset();
      if (axis < sweep.axis || axis - sweep.axis >= std::ssize(sweep.windows)) continue;
      const auto& [stride, before, length, distance] = sweep.windows[axis - sweep.axis];
      read += std::clamp<int64_t>(first * stride - before.offset(), 0, length.offset() - 1) *
              distance.offset();
    }
    read *= nest.StoredBytes(sweep.access);
    written *= nest.StoredBytes(Nest::kResult);
    lead =
        std::max(lead, written - (sweep.reads_first ? still_needed : std::min(still_needed, read)));
    still_needed = std::min(still_needed, read);
  }
  return lead;
}

}  // namespace sylvite
