#pragma once

#include <stdint.h>

#include "runtime/arch/cpu_needs.h"

namespace sylvite {

// Never traps under Linux. A program with no libc cannot ask for AT_HWCAP, and takes it to be
// `assumed_hwcap`.
bool CpuMeets(const CpuNeeds& needs, uint32_t assumed_hwcap = 0);

}  // namespace sylvite
