#include "tests/commands/sylvite_process.h"

namespace sylvite {

ProcessResult RunSylvite(std::vector<std::string> arguments,
                         const std::vector<std::string>& wrapper) {
  arguments.insert(arguments.begin(), "driver/sylvite");
  arguments.insert(arguments.begin(), wrapper.begin(), wrapper.end());
  return RunProcess(arguments);
}

}  // namespace sylvite
