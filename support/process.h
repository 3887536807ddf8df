#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace sylvite {

struct ProcessResult {
  int status;  // Negative if a signal ended it, which `err` then names.
  std::string out, err;
};

// Runs a program to its end. A name without a slash is looked for on the PATH. Throws UserError if
// it cannot be started.
ProcessResult RunProcess(const std::vector<std::string>& command, std::string_view input = "");

}  // namespace sylvite
