#include "schedule/plan.h"

#include <algorithm>

namespace sylvite {
namespace {

// Some ten microseconds of work, in multiply-adds: below that, waking a thread costs more.
constexpr int64_t kWorkPerTask = 1 << 18;
// Moving an element through memory costs about as much as this many multiply-adds.
constexpr int64_t kWorkPerElement = 12;

Dim UsefulTasks(const Nest& nest, const Footprint& footprint, int task_loop) {
  Dim work = footprint.work + kWorkPerElement + 2 * std::ssize(nest.computed);
  for (const Axis& axis : nest.axes) work = work * axis.extent;
  Dim worthwhile = FloorDiv(work + footprint.reading_work, kWorkPerTask);
  if (footprint.reading_work == 0) worthwhile = Min(worthwhile, footprint.outer_loops[task_loop]);
  return Min(Product(nest.StoredExtents()), Max(worthwhile, 1));
}

}  // namespace

KernelPlan::KernelPlan(Nest nest_to_plan, const Footprint& footprint, int task_loop, bool in_place)
    : nest(std::move(nest_to_plan)),
      task_loop(task_loop),
      scratch_offsets{0},
      useful_tasks(UsefulTasks(nest, footprint, task_loop)) {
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
  std::vector<Dim> dims;
  AppendDims(nest.axes, dims);
  for (const Access& access : nest.accesses) dims.push_back(access.offset);
  for (const auto& [node, table] : nest.tables)
    dims.insert(dims.end(), {table.extent, table.stride});
  std::ranges::for_each(dims, need);
  std::ranges::for_each(footprint.dims, need);
  for (const Dim& size : footprint.scratch) {
    need(scratch_offsets.back());
    scratch_offsets.push_back(scratch_offsets.back() + RoundUp(size, 64));
  }
}

}  // namespace sylvite
