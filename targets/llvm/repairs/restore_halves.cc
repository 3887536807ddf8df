#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>

#include <optional>
#include <vector>

#include "targets/llvm/kernel_bitcode.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

namespace pm = llvm::PatternMatch;
using llvm::Value;

constexpr int kHalfBits = 16;

llvm::Type* HalfType(const Value* value) {
  return value->getType()->getWithNewType(llvm::Type::getHalfTy(value->getContext()));
}

// One product with a step's mark.
struct Site {
  llvm::Instruction* product;
  unsigned operand;
  HalfStep step;
  bool is_negated;
};

std::optional<Site> MatchSite(llvm::Instruction& product, unsigned operand) {
  Value* mark = product.getOperand(1 - operand);
  bool is_negated = false;
  for (Value* inner = nullptr;; mark = inner) {
    if (pm::match(mark, pm::m_FNeg(pm::m_Value(inner)))) {
      is_negated = !is_negated;
    } else if (!pm::match(mark, pm::m_Shuffle(pm::m_Value(inner), pm::m_Value())) &&
               !pm::match(mark,
                          pm::m_InsertElt(pm::m_Undef(), pm::m_Value(inner), pm::m_Value()))) {
      break;
    }
  }
  const auto* call = llvm::dyn_cast<llvm::CallInst>(mark);
  if (call == nullptr || call->getCalledOperand()->getName() != llvm::StringRef(kHalfStep))
    return std::nullopt;
  const auto step = llvm::cast<llvm::ConstantInt>(call->getArgOperand(0))->getZExtValue();
  return Site{&product, operand, static_cast<HalfStep>(step), is_negated};
}

// Gives each value a twin of f16. LLVM may have moved a multiply-add, or its widened operands,
// through shuffles, selects and phis.
class Twins {
 public:
  Value* Of(Value* value, bool is_operand, llvm::Instruction* user) {
    if (!value->getType()->isFPOrFPVectorTy()) return value;
    auto* old = llvm::dyn_cast<llvm::Instruction>(value);
    if (old == nullptr) return llvm::IRBuilder<>(user).CreateFPTrunc(value, HalfType(value));
    if (Value* known = twins_.lookup(value)) return known;
    Value* twin = Make(*old, is_operand);
    return twins_[value] = twin;
  }

 private:
  Value* Make(llvm::Instruction& old, bool is_operand) {
    llvm::IRBuilder<> builder(&old);
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&old)) {
      llvm::PHINode* twin = builder.CreatePHI(HalfType(phi), phi->getNumIncomingValues());
      twins_[phi] = twin;  // A loop leads back to it.
      for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
        twin->addIncoming(Of(phi->getOperand(i), is_operand, phi), phi->getIncomingBlock(i));
      return twin;
    }
    if (llvm::isa<llvm::ShuffleVectorInst, llvm::InsertElementInst, llvm::ExtractElementInst,
                  llvm::SelectInst, llvm::FreezeInst>(old)) {
      llvm::Instruction* twin = old.clone();
      twin->mutateType(HalfType(&old));
      for (llvm::Use& use : twin->operands()) use = Of(use, is_operand, &old);
      return builder.Insert(twin);
    }
    if (!is_operand && pm::match(&old, pm::m_Intrinsic<llvm::Intrinsic::fma>())) {
      const auto operand = [&](unsigned i) { return Of(old.getOperand(i), true, &old); };
      return builder.CreateFMA(operand(0), operand(1), operand(2));
    }
    // An operand is a half already, and a lone sum or product may round twice without harm.
    builder.SetInsertPoint(old.getNextNode());
    return builder.CreateFPTrunc(&old, HalfType(&old));
  }

  llvm::DenseMap<Value*, Value*> twins_;
};

Value* Restored(const Site& site, Twins& twins) {
  llvm::IRBuilder<> builder(site.product);
  Value* x = site.product->getOperand(site.operand);
  llvm::Type* words = x->getType()->getWithNewType(builder.getInt32Ty());
  llvm::Type* bits = words->getWithNewBitWidth(kHalfBits);
  if (site.step == HalfStep::kWiden) {
    x = builder.CreateTrunc(builder.CreateLShr(builder.CreateBitCast(x, words), kHalfBits), bits);
    x = builder.CreateFPExt(builder.CreateBitCast(x, HalfType(x)), site.product->getType());
  } else {
    x = site.step == HalfStep::kRound ? builder.CreateFPTrunc(x, HalfType(x))
                                      : twins.Of(x, /*is_operand=*/false, site.product);
    x = builder.CreateShl(builder.CreateZExt(builder.CreateBitCast(x, bits), words), kHalfBits);
    x = builder.CreateBitCast(x, site.product->getType());
  }
  return site.is_negated ? builder.CreateFNeg(x) : x;
}

}  // namespace

// A mark with any other use stays, and CompileKernel then reports the call.
void RestoreHalves(llvm::Function& kernel, const Isa& /*isa*/) {
  std::vector<Site> sites;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.getOpcode() != llvm::Instruction::FMul) continue;
    std::optional<Site> site = MatchSite(instruction, 0);
    if (site || (site = MatchSite(instruction, 1))) sites.push_back(*site);
  }
  Twins twins;
  for (const Site& site : sites) site.product->replaceAllUsesWith(Restored(site, twins));
  if (llvm::Function* mark = kernel.getParent()->getFunction(kHalfStep)) mark->setWillReturn();
}

}  // namespace sylvite
