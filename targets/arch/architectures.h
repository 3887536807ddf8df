#pragma once

#include "targets/isa.h"

namespace sylvite {

extern const Architecture kAArch64;
extern const Architecture kArmV7;
extern const Architecture kCortexM0, kCortexM3, kCortexMWithFloats;
extern const Architecture kRiscV32, kRiscV32WithFloats;
extern const Architecture kRiscV64;
extern const Architecture kX86_64;

// Turns the calls of kernel_bitcode.h that work on halves of words into Arm's instructions for
// them.
void UseDspInstructions(llvm::Function& kernel, const Isa& isa);

}  // namespace sylvite

// A function that registers LLVM's back end of this name.
#define SYLVITE_LLVM_BACK_END(name)     \
  [] {                                  \
    LLVMInitialize##name##TargetInfo(); \
    LLVMInitialize##name##Target();     \
    LLVMInitialize##name##TargetMC();   \
    LLVMInitialize##name##AsmParser();  \
    LLVMInitialize##name##AsmPrinter(); \
  }
