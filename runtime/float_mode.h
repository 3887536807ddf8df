#pragma once

#include <stdint.h>

#include "runtime/arch/arch.h"

namespace sylvite {

// While it lives, this thread rounds to nearest, keeps denormals and traps on nothing.
class IeeeMode {
 public:
  IeeeMode() : saved_(arch::ReadFloatMode()) { arch::WriteFloatMode(arch::kIeeeMode); }
  ~IeeeMode() { arch::WriteFloatMode(saved_); }
  IeeeMode(const IeeeMode&) = delete;
  IeeeMode& operator=(const IeeeMode&) = delete;

 private:
  uint64_t saved_;
};

}  // namespace sylvite
