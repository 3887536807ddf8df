// For the Python module, which keeps finished libraries: the cache's folder, and then a line that
// changes whenever the same model and options could give another library.

#include <iostream>

#include "driver/commands/commands.h"
#include "driver/execute/device.h"
#include "driver/kernel_cache.h"
#include "llvm/Support/xxhash.h"
#include "support/files.h"
#include "support/runfiles.h"

namespace sylvite {

int IdentityCommand(const Arguments& /*arguments*/) {
  const Target& host = ResolveTarget("host");
  std::cout << CacheFolder().string() << '\n' << ReadBuildId() << ' ' << host.name;
  for (const char* part : {"runtime", "os/pool"}) {
    const std::string file = std::format("runtime/{}_{}.bc", part, host.isa.architecture->name);
    std::cout << ' ' << llvm::xxh3_64bits(ReadFile(FindRunfile(file)));
  }
  std::cout << '\n';
  return kExitOk;
}

}  // namespace sylvite
