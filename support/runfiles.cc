#include "support/runfiles.h"

#include <cstdlib>
#include <vector>

#include "support/error.h"

namespace sylvite {

std::filesystem::path FindRunfile(const std::string& path) {
  // The second is for tests, and for a compiler that is another program's data.
  std::vector<std::filesystem::path> roots = {
      std::filesystem::read_symlink("/proc/self/exe").concat(".runfiles")};
  if (const char* root = std::getenv("RUNFILES_DIR")) roots.emplace_back(root);
  for (const std::filesystem::path& root : roots) {
    if (std::filesystem::exists(root / "sylvite" / path)) return root / "sylvite" / path;
  }
  throw InternalError("{} is missing from {}", path, roots.back().string());
}

}  // namespace sylvite
