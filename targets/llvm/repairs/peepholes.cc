#include "targets/llvm/repairs/peepholes.h"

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

int LanesOf(const llvm::Value* vector) {
  return static_cast<int>(llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements());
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

// The `lanes` lanes of `value` from `first`. A condition's last `depth` steps are computed anew on
// those alone.
llvm::Value* Part(llvm::IRBuilder<>& builder, llvm::Value* value, int first, int lanes,
                  int depth = 3) {
  if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(value)) {
    const llvm::ArrayRef<int> mask = shuffle->getShuffleMask().slice(first, lanes);
    const int side = LanesOf(shuffle->getOperand(0));
    if (mask[0] >= 0 && mask[0] % side + lanes <= side &&
        llvm::equal(mask, llvm::createSequentialMask(mask[0], lanes, 0))) {
      return Part(builder, shuffle->getOperand(mask[0] / side), mask[0] % side, lanes, depth);
    }
  }
  if (LanesOf(value) == lanes) return value;
  const auto part = [&](llvm::Value* whole) {
    return Part(builder, whole, first, lanes, depth - 1);
  };
  llvm::Value *a = nullptr, *b = nullptr;
  llvm::CmpPredicate test;
  const bool compares = pm::match(value, pm::m_Cmp(test, pm::m_Value(a), pm::m_Value(b)));
  if (depth == 0 ||
      !(compares || pm::match(value, pm::m_LogicalOp(pm::m_Value(a), pm::m_Value(b))))) {
    return builder.CreateShuffleVector(value, llvm::createSequentialMask(first, lanes, 0));
  }
  a = part(a);
  b = part(b);
  if (compares) return builder.CreateCmp(test, a, b);
  return pm::match(value, pm::m_LogicalOr()) ? builder.CreateLogicalOr(a, b)
                                             : builder.CreateLogicalAnd(a, b);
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
    const int lanes = LanesOf(sum);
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

void SplitWideChoices(llvm::Function& kernel, int vector_bytes) {
  for (Instruction* choice : VectorInstructions(kernel)) {
    if (!llvm::isa<llvm::SelectInst>(choice) || !choice->getOperand(0)->getType()->isVectorTy())
      continue;
    if (!choice->getType()->isFPOrFPVectorTy()) continue;
    const int lanes = 8 * vector_bytes / static_cast<int>(choice->getType()->getScalarSizeInBits());
    const int all = LanesOf(choice);
    if (all % lanes != 0) continue;
    llvm::IRBuilder<> builder(choice);
    std::vector<llvm::Value*> parts;
    for (int first = 0; first < all; first += lanes) {
      llvm::Value* condition = Part(builder, choice->getOperand(0), first, lanes);
      llvm::Value* if_true = Part(builder, choice->getOperand(1), first, lanes);
      parts.push_back(builder.CreateSelect(condition, if_true,
                                           Part(builder, choice->getOperand(2), first, lanes)));
    }
    choice->replaceAllUsesWith(parts.size() == 1 ? parts[0]
                                                 : llvm::concatenateVectors(builder, parts));
  }
}

}  // namespace sylvite
