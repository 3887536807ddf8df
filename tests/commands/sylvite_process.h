#pragma once

#include <string>
#include <vector>

#include "support/process.h"

namespace sylvite {

// Runs the sylvite binary to its end. `wrapper` is a command that starts it.
ProcessResult RunSylvite(std::vector<std::string> arguments,
                         const std::vector<std::string>& wrapper = {});

}  // namespace sylvite
