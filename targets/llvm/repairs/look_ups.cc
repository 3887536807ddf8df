#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <vector>

#include "targets/llvm/kernel_bitcode.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

llvm::CallInst* AsLookUp(llvm::Value* value) {
  auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && call->getCalledOperand()->getName() == llvm::StringRef(kLookUp)
             ? call
             : nullptr;
}

// The kernel's first argument lists its buffers.
llvm::Value* TableOf(llvm::CallInst& call) {
  llvm::Function& kernel = *call.getFunction();
  llvm::IRBuilder<> builder(&kernel.getEntryBlock(), kernel.getEntryBlock().getFirstInsertionPt());
  llvm::Type* pointer = builder.getPtrTy();
  return builder.CreateLoad(pointer,
                            builder.CreateGEP(pointer, kernel.getArg(0), call.getArgOperand(0)));
}

// The calls that fill every lane of the vector from one table, or none.
std::vector<llvm::CallInst*> CallsFilling(llvm::Value* vector) {
  std::vector<llvm::CallInst*> calls(LanesOf(vector));
  for (size_t lane = calls.size(); lane-- > 0;) {
    auto* insert = llvm::dyn_cast<llvm::InsertElementInst>(vector);
    if (insert == nullptr) return {};
    const auto* position = llvm::dyn_cast<llvm::ConstantInt>(insert->getOperand(2));
    calls[lane] = AsLookUp(insert->getOperand(1));
    if (position == nullptr || position->getZExtValue() != lane || calls[lane] == nullptr ||
        calls[lane]->getArgOperand(0) != calls.back()->getArgOperand(0))
      return {};
    vector = insert->getOperand(0);
  }
  return calls;
}

}  // namespace

void JoinLookUps(llvm::Function& kernel, VectorLookUp look_up) {
  for (llvm::Instruction* vector : VectorInstructions(kernel)) {
    const std::vector<llvm::CallInst*> calls = CallsFilling(vector);
    if (calls.empty()) continue;
    llvm::IRBuilder<> builder(vector);
    llvm::Value* positions = llvm::PoisonValue::get(vector->getType());
    for (size_t lane = 0; lane < calls.size(); ++lane)
      positions = builder.CreateInsertElement(positions, calls[lane]->getArgOperand(1), lane);
    vector->replaceAllUsesWith(look_up(builder, TableOf(*calls[0]), positions));
  }
}

void LoadLookUps(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    llvm::CallInst* call = AsLookUp(&instruction);
    if (call == nullptr) continue;
    llvm::IRBuilder<> builder(call);
    llvm::Value* position = builder.CreateZExt(call->getArgOperand(1), builder.getInt32Ty());
    call->replaceAllUsesWith(builder.CreateLoad(
        call->getType(), builder.CreateGEP(call->getType(), TableOf(*call), position)));
    call->eraseFromParent();
  }
}

}  // namespace sylvite
