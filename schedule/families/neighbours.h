#pragma once

#include <vector>

#include "schedule/families/schedule.h"
#include "schedule/nest.h"
#include "targets/target.h"

namespace sylvite {

// The tuner's search space: the legal schedules that are one move away from `schedule`.
std::vector<Schedule> Neighbours(const Nest& nest, const Schedule& schedule, const Target& target,
                                 Packing packing);

}  // namespace sylvite
