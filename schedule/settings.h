#pragma once

// A schedule as one line of text: its family, and then settings as NAME=VALUE.

#include <string>
#include <string_view>

#include "schedule/families/schedule.h"

namespace sylvite {

std::string ToString(const Schedule& schedule);

// `schedule` with the settings that `text` gives. Throws UserError if the text is malformed, or is
// for another family.
Schedule Amend(Schedule schedule, std::string_view text);

}  // namespace sylvite
