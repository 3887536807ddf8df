#include <llvm/IR/IntrinsicInst.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

// Each kernel compiles in a process of its own, so this reaches no other.
void KeepOrder(llvm::Function& /*kernel*/, const Isa& /*isa*/) {
  SetLlvmOption("enable-misched", "false");
  SetLlvmOption("pre-RA-sched", "source");
}

void KeepScalarsInOrder(llvm::Function& kernel, const Isa& isa) {
  const auto fuses = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma;
  };
  if (isa.vector_bytes == 0 && llvm::none_of(llvm::instructions(kernel), fuses))
    KeepOrder(kernel, isa);
}

}  // namespace sylvite
