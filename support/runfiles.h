#pragma once

#include <filesystem>
#include <string>

namespace sylvite {

// A file that was built with the compiler, by its path from the repository's root.
std::filesystem::path FindRunfile(const std::string& path);

}  // namespace sylvite
