#pragma once

#include "schedule/families/schedule.h"
#include "schedule/nest.h"
#include "schedule/thrift.h"

namespace sylvite {

// The schedule with less unrolling, or less scratch.
Schedule MakeLean(const Nest& nest, Schedule schedule, const Thrift& thrift);

}  // namespace sylvite
