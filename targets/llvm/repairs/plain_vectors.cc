#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "support/error.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// The same operation without a vector length, which Halide always gives in full.
llvm::Value* WithoutLength(llvm::VPIntrinsic& call) {
  Ensure(call.canIgnoreVectorLengthParam(), "a vector operation has a partial length");
  llvm::IRBuilder<> builder(&call);
  auto operand = [&](unsigned i) { return call.getArgOperand(i); };
  llvm::Value* mask = call.getMaskParam();
  const auto* constant_mask = llvm::dyn_cast_or_null<llvm::Constant>(mask);
  const bool whole =
      mask == nullptr || (constant_mask != nullptr && constant_mask->isAllOnesValue());
  const llvm::Align align(1);
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::vp_load:
      if (whole) return builder.CreateAlignedLoad(call.getType(), operand(0), align);
      return builder.CreateMaskedLoad(call.getType(), operand(0), align, mask);
    case llvm::Intrinsic::vp_store:
      if (whole) return builder.CreateAlignedStore(operand(0), operand(1), align);
      return builder.CreateMaskedStore(operand(0), operand(1), align, mask);
    case llvm::Intrinsic::vp_select:
      return builder.CreateSelect(operand(0), operand(1), operand(2));
    default:
      break;
  }
  if (!whole) return nullptr;
  if (const auto* compare = llvm::dyn_cast<llvm::VPCmpIntrinsic>(&call)) {
    return builder.CreateCmp(compare->getPredicate(), operand(0), operand(1));
  }
  const unsigned opcode = call.getFunctionalOpcode().value_or(0);
  if (!llvm::Instruction::isBinaryOp(opcode)) return nullptr;
  return builder.CreateBinOp(static_cast<llvm::Instruction::BinaryOps>(opcode), operand(0),
                             operand(1));
}

// Halide 21 gives the stride in elements, where LLVM takes bytes.
void MendStride(llvm::CallInst& call) {
  const bool loads = call.getIntrinsicID() == llvm::Intrinsic::experimental_vp_strided_load;
  if (!loads && call.getIntrinsicID() != llvm::Intrinsic::experimental_vp_strided_store) return;
  const llvm::Type* data = loads ? call.getType() : call.getArgOperand(0)->getType();
  llvm::Use& stride = call.getArgOperandUse(loads ? 1 : 2);
  llvm::IRBuilder<> builder(&call);
  stride = builder.CreateMul(stride, builder.getInt64(data->getScalarSizeInBits() / 8));
}

// QEMU 7.2, which users test under, aborts on the vector conversions that round towards zero.
llvm::Value* LaneByLane(llvm::CastInst& cast, llvm::FixedVectorType& type) {
  llvm::IRBuilder<> builder(&cast);
  llvm::Value* result = llvm::PoisonValue::get(&type);
  for (unsigned lane = 0; lane < type.getNumElements(); ++lane) {
    llvm::Value* element = builder.CreateExtractElement(cast.getOperand(0), lane);
    element = builder.CreateCast(cast.getOpcode(), element, type.getElementType());
    result = builder.CreateInsertElement(result, builder.CreateFreeze(element), lane);
  }
  return result;
}

llvm::Value* Plain(llvm::CallInst& call) {
  MendStride(call);
  if (auto* predicated = llvm::dyn_cast<llvm::VPIntrinsic>(&call))
    return WithoutLength(*predicated);
  // Halide calls this although LLVM has no such intrinsic.
  if (!call.getCalledOperand()->getName().starts_with("llvm.vp.not.")) return nullptr;
  return llvm::IRBuilder<>(&call).CreateNot(call.getArgOperand(0));
}

}  // namespace

void UsePlainVectors(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    Ensure(!instruction.getType()->isScalableTy(), "Halide made a scalable vector");
    auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType());
    llvm::Value* plain = nullptr;
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      plain = Plain(*call);
    } else if (vector != nullptr && llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
      plain = LaneByLane(llvm::cast<llvm::CastInst>(instruction), *vector);
    }
    if (plain == nullptr) continue;
    if (auto* access = llvm::dyn_cast<llvm::Instruction>(plain);
        access != nullptr && access->mayReadOrWriteMemory()) {
      access->setAAMetadata(instruction.getAAMetadata());
    }
    instruction.replaceAllUsesWith(plain);
    instruction.eraseFromParent();
  }
}

}  // namespace sylvite
