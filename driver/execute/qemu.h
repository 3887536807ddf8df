#pragma once

// Starting QEMU, in any of the versions that users have.

#include <string>
#include <string_view>
#include <vector>

#include "driver/execute/device.h"
#include "targets/target.h"

namespace sylvite {

std::string QemuName(const Target& target);

// What starts the runner, but for its own arguments. Throws UserError if there is no such QEMU.
std::vector<std::string> QemuCommand(const Target& target, const RunOptions& options,
                                     const std::string& runner, bool counts_work);

// Throws UserError if what QEMU printed as it failed is about the plugin that counts work.
void RequirePlugins(const Target& target, std::string_view printed);

}  // namespace sylvite
