#pragma once

#include "schedule/nest.h"
#include "schedule/schedules/schedule.h"
#include "schedule/schedules/thrift.h"

namespace sylvite {

// The schedule with less unrolling, or less scratch.
Schedule MakeLean(const Nest& nest, Schedule schedule, const Thrift& thrift);

}  // namespace sylvite
