#include "targets/peepholes.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicsRISCV.h>
#include <llvm/IR/PatternMatch.h>

#include <utility>
#include <vector>

namespace sylvite {
namespace {

namespace pm = llvm::PatternMatch;
using llvm::Instruction;

// As they are now, so that the caller may add more.
std::vector<Instruction*> VectorInstructions(llvm::Function& kernel) {
  std::vector<Instruction*> found;
  for (Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.getType()->isVectorTy()) found.push_back(&instruction);
  }
  return found;
}

// A copy of a splat, and of any cast of it, just before `user`.
llvm::Value* CopyOfSplat(llvm::Value* value, Instruction& user) {
  auto* original = llvm::dyn_cast<Instruction>(value);
  if (original == nullptr || original->getParent() == user.getParent()) return nullptr;
  llvm::Value* source = nullptr;
  if (llvm::isa<llvm::BitCastInst>(original)) {
    source = CopyOfSplat(original->getOperand(0), user);
  } else if (llvm::isa<llvm::ShuffleVectorInst>(original) && llvm::isSplatValue(original)) {
    source = original->getOperand(0);
  }
  if (source == nullptr) return nullptr;
  Instruction* copy = original->clone();
  copy->setOperand(0, source);
  copy->insertBefore(user.getIterator());
  return copy;
}

}  // namespace

void UseRvvWideningMultiplyAdds(llvm::Function& kernel, int min_vlen) {
  constexpr int kBitsPerVscale = 64;
  constexpr int kTailAgnostic = 1;
  auto is_narrow = [&](const llvm::Value* factor) {
    const llvm::Value* scalar = llvm::getSplatValue(factor);
    return llvm::ComputeMaxSignificantBits(scalar != nullptr ? scalar : factor,
                                           kernel.getDataLayout()) <= 16;
  };
  for (Instruction* sum : VectorInstructions(kernel)) {
    llvm::Value *a = nullptr, *b = nullptr, *so_far = nullptr;
    const auto product = pm::m_OneUse(pm::m_Mul(pm::m_Value(a), pm::m_Value(b)));
    if (!pm::match(sum, pm::m_c_Add(product, pm::m_Value(so_far)))) continue;
    const int lanes =
        static_cast<int>(llvm::cast<llvm::FixedVectorType>(sum->getType())->getNumElements());
    const int per_vscale = lanes * kBitsPerVscale / min_vlen;
    const bool fits_a_group =
        llvm::isPowerOf2_32(per_vscale) && llvm::isPowerOf2_32(lanes) && per_vscale <= 16;
    if (!sum->getType()->isIntOrIntVectorTy(32) || !fits_a_group || !is_narrow(a) || !is_narrow(b))
      continue;

    llvm::IRBuilder<> builder(sum);
    auto in_group = [&](llvm::Value* vector) -> llvm::Value* {
      auto* group = llvm::ScalableVectorType::get(vector->getType()->getScalarType(), per_vscale);
      return builder.CreateInsertVector(group, llvm::PoisonValue::get(group), vector, uint64_t{0});
    };
    auto narrowed = [&](llvm::Value* value) {
      return builder.CreateTrunc(value, value->getType()->getWithNewBitWidth(16));
    };
    if (llvm::getSplatValue(b) != nullptr) std::swap(a, b);
    llvm::Value* scalar = llvm::getSplatValue(a);
    llvm::Value* wide = in_group(so_far);
    wide = builder.CreateIntrinsic(
        wide->getType(), llvm::Intrinsic::riscv_vwmacc,
        {wide, scalar != nullptr ? narrowed(scalar) : in_group(narrowed(a)), in_group(narrowed(b)),
         builder.getInt64(lanes), builder.getInt64(kTailAgnostic)});
    sum->replaceAllUsesWith(builder.CreateExtractVector(sum->getType(), wide, uint64_t{0}));
  }
}

void SinkSplats(llvm::Function& kernel) {
  for (Instruction* user : VectorInstructions(kernel)) {
    if (!llvm::isa<llvm::CallInst>(user)) continue;
    for (llvm::Use& operand : user->operands()) {
      if (llvm::Value* copy = CopyOfSplat(operand, *user)) operand = copy;
    }
  }
}

void UseMinimumAndMaximum(llvm::Function& kernel) {
  for (Instruction* choice : VectorInstructions(kernel)) {
    llvm::CmpPredicate test;
    llvm::Value* x = nullptr;
    llvm::Value* bound = nullptr;
    const auto pattern = pm::m_Select(pm::m_FCmp(test, pm::m_Value(x), pm::m_Value(bound)),
                                      pm::m_Deferred(bound), pm::m_Deferred(x));
    // Those instructions tell the two zeros apart, and a comparison does not.
    if (!pm::match(choice, pattern) || !pm::match(bound, pm::m_FiniteNonZero())) continue;
    llvm::IRBuilder<> builder(choice);
    if (test == llvm::CmpInst::FCMP_OGT)
      choice->replaceAllUsesWith(builder.CreateMinimum(x, bound));
    if (test == llvm::CmpInst::FCMP_OLT)
      choice->replaceAllUsesWith(builder.CreateMaximum(x, bound));
  }
}

}  // namespace sylvite
