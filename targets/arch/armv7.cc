#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsARM.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

namespace {

// One vld1 fills two registers, but LLVM gives each its own.
void LoadVectorsInPairs(llvm::Function& kernel, const Isa& isa) {
  const std::vector<llvm::Instruction*> vectors = VectorInstructions(kernel);
  const auto is_whole_register = [&](const llvm::Instruction* load) {
    return llvm::isa<llvm::LoadInst>(load) && !load->use_empty() && load->getType()->isVectorTy() &&
           load->getType()->getScalarType()->isFloatTy() && 4 * LanesOf(load) == isa.vector_bytes;
  };
  constexpr int kMostApart = 8;  // The second register is taken from the first load on.
  for (llvm::Instruction* first : vectors) {
    if (!is_whole_register(first)) continue;
    llvm::Value* address = first->getOperand(0);
    llvm::Instruction* second = first->getNextNode();
    for (int i = 0; i < kMostApart && second != nullptr && !second->mayWriteToMemory();
         ++i, second = second->getNextNode()) {
      if (!is_whole_register(second) || second->getOperand(0)->getPointerOffsetFrom(
                                            address, kernel.getDataLayout()) != isa.vector_bytes)
        continue;
      llvm::IRBuilder<> builder(first);
      llvm::Value* both = builder.CreateIntrinsic(
          llvm::Intrinsic::arm_neon_vld1x2, {first->getType(), address->getType()}, {address});
      first->replaceAllUsesWith(builder.CreateExtractValue(both, 0));
      second->replaceAllUsesWith(builder.CreateExtractValue(both, 1));
      break;
    }
  }
}

// Halide gives its interleaving stores the alignment that it assumes, as their last argument.
void ResetAlignmentsOfStores(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || !call->getCalledOperand()->getName().starts_with("llvm.arm.neon.vst"))
      continue;
    llvm::Use& alignment = call->getArgOperandUse(call->arg_size() - 1);
    alignment = llvm::ConstantInt::get(alignment->getType(), 1);
  }
}

// LLVM would branch to choose between a vector and zeros, as at each tap that may be padding.
void MaskInPlaceOfChoosing(llvm::Function& kernel, const Isa& /*isa*/) {
  namespace pm = llvm::PatternMatch;
  for (llvm::Instruction* choice : VectorInstructions(kernel)) {
    llvm::Value *condition = nullptr, *kept = nullptr;
    const bool keeps_if_true =
        pm::match(choice, pm::m_Select(pm::m_Value(condition), pm::m_Value(kept), pm::m_Zero()));
    if (!keeps_if_true &&
        !pm::match(choice, pm::m_Select(pm::m_Value(condition), pm::m_Zero(), pm::m_Value(kept))))
      continue;
    if (condition->getType()->isVectorTy() || choice->getType()->getScalarSizeInBits() != 32)
      continue;
    llvm::IRBuilder<> builder(choice);
    llvm::Value* word = builder.CreateSExt(keeps_if_true ? condition : builder.CreateNot(condition),
                                           builder.getInt32Ty());
    llvm::Value* mask = builder.CreateVectorSplat(LanesOf(choice), word);
    llvm::Value* masked =
        builder.CreateAnd(builder.CreateBitCast(builder.CreateFreeze(kept), mask->getType()), mask);
    choice->replaceAllUsesWith(builder.CreateBitCast(masked, choice->getType()));
  }
}

}  // namespace

const Architecture kArmV7 = {
    .name = "armv7",
    .emulator = "qemu-arm",
    .machines = {"armv7l", "armv8l", "aarch64-32"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(ARM),
    .triple = "armv7-unknown-linux-gnueabihf",
    // Unwind tables name these only to have them linked, which a program with no libgcc cannot do.
    .module_assembly = ".weak __aeabi_unwind_cpp_pr0, __aeabi_unwind_cpp_pr1",
    // Android passes floats in integer registers, but no exported function takes one.
    .android_assembly = ".eabi_attribute Tag_ABI_VFP_args, 3",
    // This is what Debian's armhf needs. LLVM would otherwise assume NEON and 32 double registers.
    .baseline_cpu = "generic",
    .baseline_features = "-neon,-d32,+vfp3d16",
    .signs = {{"neon", kHwcap, 12}, {"vfp4d16", kHwcap, 16}},
    .stack_alignment = 8,
    .early_repairs = {UseDspInstructions, ResetAlignmentsOfStores},
    .late_repairs = {LoadVectorsInPairs, MaskInPlaceOfChoosing, KeepOrder},
    .linker_emulation = "armelf_linux_eabi",
};

}  // namespace sylvite
