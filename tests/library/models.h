#pragma once

#include <filesystem>

#include "targets/target.h"

namespace sylvite {

// Writes the static and shared libraries, `dense` and `lookup`, that the C programs here call.
void WriteModels(const Target& target, const std::filesystem::path& folder);

// The same for `search`, which uses every routine.
void WriteSearchModel(const Target& target, const std::filesystem::path& folder);

}  // namespace sylvite
