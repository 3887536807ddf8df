#pragma once

#include <stdint.h>

#include "runtime/arch/cpu_needs.h"

// Weak, so that a model links without libc.
extern "C" __attribute__((weak)) unsigned long getauxval(unsigned long type);
// A weak reference takes nothing out of a static libc. Static musl always has this copy of
// AT_HWCAP.
extern "C" __attribute__((weak)) unsigned long __hwcap;  // NOLINT(bugprone-reserved-identifier)

namespace sylvite::arch {

inline uint64_t ReadHwcap(uint32_t assumed) {
  constexpr unsigned long kAtHwcap = 16;
  // A direct call could go through the lazy binder, whose stack no figure of ours covers.
  unsigned long (*volatile ask)(unsigned long) = getauxval;
  if (ask != nullptr) return ask(kAtHwcap);
  return &__hwcap != nullptr ? __hwcap : assumed;
}

}  // namespace sylvite::arch
