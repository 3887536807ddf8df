#pragma once

#include <cstddef>
#include <functional>
#include <string>

namespace sylvite {

struct WorkResult {
  bool succeeded = false;
  std::string bytes;  // What the work returned, or else what went wrong.
};

// Runs work(i) for each i in 0..count-1, each in a forked process of its own, as many at once as
// there are usable cores. `finished` runs in this process; if it throws, the rest are ended.
void RunInWorkers(size_t count, const std::function<std::string(size_t)>& work,
                  const std::function<void(size_t, WorkResult)>& finished);

}  // namespace sylvite
