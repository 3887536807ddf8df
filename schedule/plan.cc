#include "schedule/plan.h"

#include <algorithm>

namespace sylvite {

KernelPlan::KernelPlan(Nest nest_to_plan, Schedule chosen, bool in_place)
    : nest(std::move(nest_to_plan)), schedule(chosen), scratch_offsets{0} {
  int next = in_place ? 1 : 0;
  for (const Access& access : nest.accesses) {
    const bool reads_memory = access.base != nullptr && access.base->producer == nullptr;
    buffers.push_back(reads_memory ? next++ : -1);
  }
  buffers[Nest::kResult] = next;

  auto need = [&](const Dim& dim) {
    if ((!dim.constant() || IsLargeDistance(dim)) &&
        std::ranges::find(arguments, dim) == arguments.end()) {
      arguments.push_back(dim);
    }
  };
  ForEachDim(nest, need);
  if (const auto* s = std::get_if<WinogradSchedule>(&schedule.family)) {
    const WinogradStorage storage = StorageOf(nest, *s);
    need(storage.tiles);
    need(storage.padded_width);
  }
  for (const Dim& size : ScratchSizes(nest, schedule)) {
    need(scratch_offsets.back());
    scratch_offsets.push_back(scratch_offsets.back() + RoundUp(size, 64));
  }
}

}  // namespace sylvite
