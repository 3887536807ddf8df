#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsARM.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/kernel_bitcode.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// Helium multiplies bytes only if it finds them widened in the product's own block.
void SinkExtensions(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction* product : VectorInstructions(kernel)) {
    if (product->getOpcode() != llvm::Instruction::Mul) continue;
    for (llvm::Use& factor : product->operands()) {
      auto* wide = llvm::dyn_cast<llvm::SExtInst>(factor);
      if (wide != nullptr) factor = llvm::IRBuilder<>(product).Insert(wide->clone());
    }
  }
}

// LLVM 21 turns `splat > x` into Helium's `x < splat`, which is also true for NaN. So it must not
// see which operand is a splat.
void VeilComparedFloats(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction* comparison : VectorInstructions(kernel)) {
    if (!llvm::isa<llvm::FCmpInst>(comparison)) continue;
    for (llvm::Use& operand : comparison->operands())
      operand = llvm::IRBuilder<>(comparison).CreateArithmeticFence(operand, operand->getType());
  }
}

Architecture CortexM(std::string_view name, std::string_view triple) {
  return {
      .name = name,
      .emulator = "qemu-system-arm",
      .emulator_package = "qemu-system-arm",
      .is_microcontroller = true,
      .initialize_llvm = SYLVITE_LLVM_BACK_END(ARM),
      .triple = triple,
      // No exported function takes a float, so this says that the code suits both of their ABIs.
      .module_assembly = ".eabi_attribute Tag_ABI_VFP_args, 3",
      .stack_alignment = 8,
      .early_repairs = {UseDspInstructions},
      .late_repairs = {SinkExtensions, VeilComparedFloats, BranchAroundFloats, KeepOrder},
      .linker_emulation = "armelf",
  };
}

}  // namespace

void UseDspInstructions(llvm::Function& kernel, const Isa& /*isa*/) {
  for (const auto& [name, intrinsic] : {std::pair(kEvenBytes, llvm::Intrinsic::arm_sxtb16),
                                        {kAddTwoProducts, llvm::Intrinsic::arm_smlad}}) {
    llvm::Module* module = kernel.getParent();
    if (llvm::Function* stand_in = module->getFunction(name)) {
      llvm::Function* real = llvm::Intrinsic::getOrInsertDeclaration(module, intrinsic);
      stand_in->replaceAllUsesWith(real);
    }
  }
}

// With the GNU flavour of the ABI, LLVM calls memcpy by that name.
const Architecture kCortexM0 = CortexM("armv6m", "thumbv6m-unknown-none-gnueabi");
const Architecture kCortexM3 = CortexM("armv6m", "thumbv7m-unknown-none-gnueabi");
const Architecture kCortexMWithFloats = CortexM("armv7em", "thumbv7em-unknown-none-gnueabi");

}  // namespace sylvite
