#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

void UseMinimumAndMaximum(llvm::Function& kernel, const Isa& /*isa*/) {
  namespace pm = llvm::PatternMatch;
  for (llvm::Instruction* choice : VectorInstructions(kernel)) {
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
