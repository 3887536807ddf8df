#include "driver/commands/overflow.h"

#include "driver/commands/options.h"
#include "driver/compile.h"
#include "frontend/import.h"

namespace sylvite {

std::vector<Tensor> RunToFirstOverflow(const Executable& executable,
                                       const std::vector<Tensor>& inputs,
                                       const std::filesystem::path& path, const Target& target,
                                       Arguments arguments) {
  try {
    return executable.Run(inputs, RunOptionsOf(arguments));
  } catch (const RunFailed& failure) {
    if (failure.status != SYLVITE_OVERFLOW) throw;
    arguments.max_workspace = arguments.max_flash = std::nullopt;
    arguments.schedule_file.clear();
    CompileOptions options = CompileOptionsOf(arguments, target);
    options.precision = Precision::kCheckedF16;
    Executable(Compile(ImportModel(path, arguments.import).graph, options))
        .Run(inputs, RunOptionsOf(arguments));
    throw;
  }
}

}  // namespace sylvite
