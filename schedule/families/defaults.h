#pragma once

#include "schedule/families/schedule.h"
#include "schedule/nest.h"
#include "targets/target.h"

namespace sylvite {

// A schedule from the nest's extents and the target's row.
Schedule DefaultSchedule(const Nest& nest, const Target& target, Packing packing);

// How many tasks are worth starting for the kernel; 0 if it has nothing to write.
Dim UsefulTasks(const Nest& nest, const Schedule& schedule);

}  // namespace sylvite
