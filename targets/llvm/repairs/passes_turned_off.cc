#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>

#include "targets/llvm/repairs/llvm_option.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
// These hold for the whole process, but each kernel compiles in one of its own.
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
