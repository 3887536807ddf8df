#pragma once

// What the command line means to the compiler and to a device.

#include <vector>

#include "driver/commands/commands.h"
#include "driver/compile.h"
#include "driver/execute/device.h"

namespace sylvite {

void Warn(const std::string& message);

// With a board, "host" is the best row that the board runs.
std::vector<const Target*> TargetsOf(const Arguments& arguments);

CompileOptions CompileOptionsOf(const Arguments& arguments, const Target& target);

RunOptions RunOptionsOf(const Arguments& arguments);

}  // namespace sylvite
