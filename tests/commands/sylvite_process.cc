#include "tests/commands/sylvite_process.h"

namespace sylvite {

ProcessResult RunSylvite(std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), "driver/sylvite");
  return RunProcess(arguments);
}

}  // namespace sylvite
