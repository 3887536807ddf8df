#pragma once

#include <string>
#include <vector>

#include "driver/process.h"

namespace sylvite {

// Runs the sylvite binary to its end.
ProcessResult RunSylvite(std::vector<std::string> arguments);

}  // namespace sylvite
