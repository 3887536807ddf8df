#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <utility>
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

using llvm::Value;

Value* ThroughF64(llvm::IRBuilder<>& ir, Value* a, Value* b, Value* c) {
  auto wide = [&](Value* x) {
    return ir.CreateFPExt(x, x->getType()->getWithNewType(ir.getDoubleTy()));
  };
  return ir.CreateFPTrunc(ir.CreateFAdd(ir.CreateFMul(wide(a), wide(b)), wide(c)), a->getType());
}

// Two halves whose products with those of another number are exact.
std::pair<Value*, Value*> Split(llvm::IRBuilder<>& ir, Value* x) {
  Value* scaled = ir.CreateFMul(x, llvm::ConstantFP::get(x->getType(), 0x1p27 + 1));
  Value* high = ir.CreateFSub(scaled, ir.CreateFSub(scaled, x));
  return {high, ir.CreateFSub(x, high)};
}

// Dekker's product and Knuth's sum each give what their rounding lost.
Value* WithErrorTerms(llvm::IRBuilder<>& ir, Value* a, Value* b, Value* c) {
  const auto [a_high, a_low] = Split(ir, a);
  const auto [b_high, b_low] = Split(ir, b);
  Value* product = ir.CreateFMul(a, b);
  Value* lost = ir.CreateFSub(ir.CreateFMul(a_high, b_high), product);
  for (const auto& [x, y] : {std::pair(a_high, b_low), {a_low, b_high}, {a_low, b_low}}) {
    lost = ir.CreateFAdd(lost, ir.CreateFMul(x, y));
  }
  Value* sum = ir.CreateFAdd(product, c);
  Value* part_of_c = ir.CreateFSub(sum, product);
  Value* lost_of_product = ir.CreateFSub(product, ir.CreateFSub(sum, part_of_c));
  Value* lost_of_c = ir.CreateFSub(c, part_of_c);
  lost = ir.CreateFAdd(lost, ir.CreateFAdd(lost_of_product, lost_of_c));
  // What overflows makes NaN here, and adding a zero could change the sum's sign.
  Value* matters = ir.CreateFCmpONE(lost, llvm::ConstantFP::get(a->getType(), 0));
  return ir.CreateSelect(matters, ir.CreateFAdd(sum, lost), sum);
}

}  // namespace

void EmulateFma(llvm::Function& kernel, const Isa& isa) {
  if (isa.float_dot().fused) return;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::fma) continue;
    llvm::IRBuilder<> ir(call);
    const auto emulate =
        call->getType()->getScalarType()->isFloatTy() ? ThroughF64 : WithErrorTerms;
    call->replaceAllUsesWith(
        emulate(ir, call->getArgOperand(0), call->getArgOperand(1), call->getArgOperand(2)));
    call->eraseFromParent();
  }
}

}  // namespace sylvite
