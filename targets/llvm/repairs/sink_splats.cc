#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/Instructions.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// A copy of a splat, and of any cast of it, just before `user`.
llvm::Value* CopyOfSplat(llvm::Value* value, llvm::Instruction& user) {
  auto* original = llvm::dyn_cast<llvm::Instruction>(value);
  if (original == nullptr || original->getParent() == user.getParent()) return nullptr;
  llvm::Value* source = nullptr;
  if (llvm::isa<llvm::BitCastInst>(original)) {
    source = CopyOfSplat(original->getOperand(0), user);
  } else if (llvm::isa<llvm::ShuffleVectorInst>(original) && llvm::isSplatValue(original)) {
    source = original->getOperand(0);
  }
  if (source == nullptr) return nullptr;
  llvm::Instruction* copy = original->clone();
  copy->setOperand(0, source);
  copy->insertBefore(user.getIterator());
  return copy;
}

}  // namespace

void SinkSplats(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction* user : VectorInstructions(kernel)) {
    if (!llvm::isa<llvm::CallInst>(user)) continue;
    for (llvm::Use& operand : user->operands()) {
      if (llvm::Value* copy = CopyOfSplat(operand, *user)) operand = copy;
    }
  }
}

}  // namespace sylvite
