#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

void KeepPrefetchedData(llvm::Function& kernel, const Isa& /*isa*/) {
  constexpr int kAllCaches = 3;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::prefetch) continue;
    call->setArgOperand(2, llvm::IRBuilder<>(call).getInt32(kAllCaches));
  }
}

}  // namespace sylvite
