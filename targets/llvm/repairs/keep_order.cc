#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

// Each kernel compiles in a process of its own, so this reaches no other.
void KeepOrder(llvm::Function& /*kernel*/, const Isa& /*isa*/) {
  for (const auto& [name, value] :
       {std::pair("enable-misched", "false"), {"pre-RA-sched", "source"}}) {
    llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
    if (option->getNumOccurrences() == 0) option->addOccurrence(0, name, value);
  }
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
