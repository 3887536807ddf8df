#pragma once

// The rewrites of a kernel's LLVM IR, a file for each. Those that an architecture's file does not
// list are made for every kernel.

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include <vector>

#include "targets/isa.h"

namespace sylvite {

// Turns both spellings of kernel_bitcode.h into llvm.fma. A site that stayed would round twice, so
// one that is not understood is an InternalError.
void RestoreFma(llvm::Function& kernel, bool has_real_f64);

// Turns each HalfStep of kernel_bitcode.h into a conversion, or into a multiply-add of f16. LLVM
// then narrows the other arithmetic between conversions itself.
void RestoreHalves(llvm::Function& kernel, const Isa& isa);

// Replaces each llvm.fma if the CPU has no such instruction. The product stays exact, which the
// math functions rely on, but in rare cases the sum is one unit in the last place off.
void EmulateFma(llvm::Function& kernel, const Isa& isa);

// Halide takes memory to be aligned to its vectors. A caller's tensor has only its elements'
// alignment, and a stack frame should not be realigned to 2 kB.
void ResetAlignments(llvm::Function& kernel, const Isa& isa);

// Halide's prefetches say that the data is used once, and some CPUs then keep it out of L2.
void KeepPrefetchedData(llvm::Function& kernel, const Isa& isa);

// With scalable vectors Halide emits llvm.vp.* for everything. The optimiser leaves those alone, so
// sums stay in memory. This puts plain fixed-width instructions in their place, which are right at
// every vector length from the target's least. A scalable vector is not, and is an InternalError.
void UsePlainVectors(llvm::Function& kernel, const Isa& isa);

// Gives the bytes at a vector of `positions` in a table of 256.
using VectorLookUp = llvm::Value* (*)(llvm::IRBuilder<> & builder, llvm::Value* table,
                                      llvm::Value* positions);
// Replaces the calls of kLookUp that fill a vector, for a CPU that can look one up at once.
void JoinLookUps(llvm::Function& kernel, VectorLookUp look_up);
// Makes each call that is left a load.
void LoadLookUps(llvm::Function& kernel, const Isa& isa);

// Turns LLVM's scheduler off. Where each sum takes several instructions, it would start them all at
// once, and run out of registers.
void KeepOrder(llvm::Function& kernel, const Isa& isa);

// The same where the CPU has no vectors and the kernel no multiply-add of floats.
void KeepScalarsInOrder(llvm::Function& kernel, const Isa& isa);

// Without a floating-point unit, computes the floats of a choice only when they are chosen.
void BranchAroundFloats(llvm::Function& kernel, const Isa& isa);

// Repeats each splat in the blocks that use it, where a multiplication can take it from a lane.
void SinkSplats(llvm::Function& kernel, const Isa& isa);

// Makes a comparison with a bound and the choice of that bound one minimum or maximum, for a CPU
// on which those keep NaN.
void UseMinimumAndMaximum(llvm::Function& kernel, const Isa& isa);

// Gives each register's part of a choice between floats a condition of its own. Without mask
// registers, LLVM would pack the comparisons' results into bytes and unpack them again.
void SplitWideChoices(llvm::Function& kernel, const Isa& isa);

// This is a copy of the list, so that a repair may add instructions while it goes through them.
inline std::vector<llvm::Instruction*> VectorInstructions(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> found;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.getType()->isVectorTy()) found.push_back(&instruction);
  }
  return found;
}

inline int LanesOf(const llvm::Value* vector) {
  return static_cast<int>(llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements());
}

}  // namespace sylvite
