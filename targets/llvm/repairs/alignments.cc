#include <llvm/IR/DataLayout.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

void ResetAlignments(llvm::Function& kernel, const Isa& isa) {
  const llvm::Align frame(isa.architecture->aligns_slots_to_vectors
                              ? isa.vector_bytes
                              : isa.architecture->stack_alignment);
  auto element = [&](const llvm::Value* value) {
    return kernel.getDataLayout().getABITypeAlign(value->getType()->getScalarType());
  };
  // LLVM may have joined narrower elements into one integer.
  auto at_most = [&](const llvm::Value* value, llvm::Align known) {
    return value->getType()->isIntegerTy() ? std::min(element(value), known) : element(value);
  };
  auto constant = [&](llvm::Align align) {
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(kernel.getContext()), align.value());
  };
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      slot->setAlignment(frame);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      load->setAlignment(at_most(load, load->getAlign()));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      store->setAlignment(at_most(store->getValueOperand(), store->getAlign()));
    } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      if (call->getIntrinsicID() == llvm::Intrinsic::masked_load) {
        call->setArgOperand(1, constant(element(call)));
      } else if (call->getIntrinsicID() == llvm::Intrinsic::masked_store) {
        call->setArgOperand(2, constant(element(call->getArgOperand(0))));
      } else {
        for (unsigned i = 0; i < call->arg_size(); ++i) {
          call->removeParamAttr(i, llvm::Attribute::Alignment);
        }
      }
    }
  }
}

}  // namespace sylvite
