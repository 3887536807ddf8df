#pragma once

// What RISC-V vector instructions cost, as docs/targets.md defines work.

#include <cstdint>

namespace sylvite {

// Follows the vector type that a program has set, on which the costs depend.
class VectorWork {
 public:
  constexpr explicit VectorWork(int vlen) : vlen_(vlen) {}

  // Whether Execute must see this instruction. Any other costs 1.
  static bool IsVector(uint32_t instruction);

  int Execute(uint32_t instruction);

 private:
  void SetType(uint32_t instruction);
  int Access(uint32_t instruction) const;
  int Arithmetic(uint32_t instruction) const;
  // In a group that is 2^`log_scale` times the current one. A part of a register costs a whole one.
  int Registers(int log_scale = 0) const;
  int Elements() const { return vlen_ >> (3 + log_element_bytes_ - log_group_); }

  int vlen_;
  int log_group_ = 0;
  int log_element_bytes_ = 0;
};

}  // namespace sylvite
