#pragma once

#include <vector>

#include "driver/compiled_model.h"
#include "schedule/kernels.h"

namespace sylvite {

// Puts a mark before each kernel and routine, at which the runner reads its clock, and describes
// each in the order of the marks' numbers.
std::vector<Step> MarkSteps(ScheduledGraph& scheduled);

// A kernel's line in a schedule file.
ScheduleEntry EntryFor(const Step& step, int64_t order);

}  // namespace sylvite
