#pragma once

#include <stdint.h>

namespace sylvite {

// While it lives, this thread rounds to nearest, keeps denormals and traps on nothing.
class IeeeMode {
 public:
  IeeeMode() : saved_(Read()) { Write(kIeee); }
  ~IeeeMode() { Write(saved_); }
  IeeeMode(const IeeeMode&) = delete;
  IeeeMode& operator=(const IeeeMode&) = delete;

  // The control register: MXCSR, FPCR or fcsr.
#if defined(__x86_64__)
  static constexpr uint64_t kIeee = 0x1f80;
  static uint64_t Read() { return __builtin_ia32_stmxcsr(); }
  static void Write(uint64_t mode) { __builtin_ia32_ldmxcsr(static_cast<uint32_t>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kIeee = 0;
  static uint64_t Read() { return __builtin_arm_rsr64("fpcr"); }
  static void Write(uint64_t mode) { __builtin_arm_wsr64("fpcr", mode); }
#elif defined(__riscv)
  static constexpr uint64_t kIeee = 0;
  static uint64_t Read() {
    uint64_t mode;
    asm volatile("frcsr %0" : "=r"(mode) : : "memory");
    return mode;
  }
  static void Write(uint64_t mode) { asm volatile("fscsr %0" : : "r"(mode) : "memory"); }
#endif

 private:
  uint64_t saved_;
};

}  // namespace sylvite
