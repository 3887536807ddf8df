#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <vector>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// The instructions of its block that only this operand of the choice needs, last first.
llvm::SetVector<llvm::Instruction*> OwnSteps(llvm::SelectInst& choice, unsigned operand) {
  llvm::SetVector<llvm::Instruction*> steps;
  const auto is_own = [&](const llvm::Use& use) {
    return &use == &choice.getOperandUse(operand) ||
           steps.contains(llvm::cast<llvm::Instruction>(use.getUser()));
  };
  for (llvm::Instruction* step = choice.getPrevNode(); step != nullptr;
       step = step->getPrevNode()) {
    const bool can_move = !llvm::isa<llvm::PHINode>(step) && !step->mayReadOrWriteMemory();
    if (can_move && !step->use_empty() && llvm::all_of(step->uses(), is_own)) steps.insert(step);
  }
  return steps;
}

}  // namespace

void BranchAroundFloats(llvm::Function& kernel, const Isa& isa) {
  if (isa.has_floats) return;
  std::vector<llvm::SelectInst*> choices;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction)) choices.push_back(choice);
  }
  const auto is_a_call = [](const llvm::Instruction* step) {
    return step->isBinaryOp() && step->getType()->isFloatingPointTy();
  };
  for (llvm::SelectInst* choice : llvm::reverse(choices)) {
    for (const unsigned operand : {1, 2}) {
      const llvm::SetVector<llvm::Instruction*> steps = OwnSteps(*choice, operand);
      if (llvm::none_of(steps, is_a_call)) continue;
      llvm::IRBuilder<> builder(choice);
      llvm::Value* is_chosen = builder.CreateFreeze(choice->getCondition());
      if (operand == 2) is_chosen = builder.CreateNot(is_chosen);
      llvm::BasicBlock* before = choice->getParent();
      // Taking it to be rare keeps the registers that a call spoils out of the other path.
      llvm::Instruction* end = llvm::SplitBlockAndInsertIfThen(
          is_chosen, choice, /*Unreachable=*/false,
          llvm::MDBuilder(kernel.getContext()).createUnlikelyBranchWeights());
      for (llvm::Instruction* step : llvm::reverse(steps)) step->moveBefore(end->getIterator());
      llvm::PHINode* joined = llvm::IRBuilder<>(choice).CreatePHI(choice->getType(), 2);
      joined->addIncoming(choice->getOperand(operand), end->getParent());
      joined->addIncoming(choice->getOperand(3 - operand), before);
      choice->replaceAllUsesWith(joined);
      choice->eraseFromParent();
      break;
    }
  }
}

}  // namespace sylvite
