#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "targets/target.h"

namespace sylvite {

// A file that was built with the compiler, by its path from the repository's root.
std::filesystem::path FindRunfile(const std::string& path);

// As //toolchains, Debian and QEMU spell it.
std::string_view ArchName(Arch arch);

}  // namespace sylvite
