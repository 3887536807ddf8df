#pragma once

#include <optional>
#include <string>

#include "schedule/families/schedule.h"
#include "schedule/nest.h"
#include "targets/target.h"

namespace sylvite {

// Why the nest cannot be compiled with this schedule of its family, if it cannot.
std::optional<std::string> FindFault(const Nest& nest, const Schedule& schedule,
                                     const Target& target, Packing packing);

}  // namespace sylvite
