#pragma once

#include <filesystem>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/execute/device.h"

namespace sylvite {

// Runs the model at `path`, of which `executable` is made. A library can say only that f16 has
// overflowed, so that failure is repeated with every value tested, to name the first node.
std::vector<Tensor> RunToFirstOverflow(const Executable& executable,
                                       const std::vector<Tensor>& inputs,
                                       const std::filesystem::path& path, const Target& target,
                                       Arguments arguments);

}  // namespace sylvite
