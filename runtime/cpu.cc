#include "runtime/cpu.h"

#include "runtime/arch/arch.h"

namespace sylvite {

bool CpuMeets(const CpuNeeds& needs, uint32_t assumed_hwcap) {
  return arch::Meets(needs, assumed_hwcap);
}

}  // namespace sylvite
