#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

namespace pm = llvm::PatternMatch;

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

void SplitWideChoices(llvm::Function& kernel, const Isa& isa) {
  for (llvm::Instruction* choice : VectorInstructions(kernel)) {
    if (!llvm::isa<llvm::SelectInst>(choice) || !choice->getOperand(0)->getType()->isVectorTy())
      continue;
    if (!choice->getType()->isFPOrFPVectorTy()) continue;
    const int lanes =
        8 * isa.vector_bytes / static_cast<int>(choice->getType()->getScalarSizeInBits());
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
