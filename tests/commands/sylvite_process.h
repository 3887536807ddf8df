#pragma once

#include <string>
#include <vector>

namespace sylvite {

struct Outcome {
  int status;  // Negative after a crash.
  std::string out, err;
};

// Runs the sylvite binary to its end.
Outcome RunSylvite(const std::vector<std::string>& arguments);

}  // namespace sylvite
