#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <cmath>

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

// QEMU 7.2, which users test under, aborts on the vector conversions that round towards zero. So
// this rounds to nearest, and steps back where that went away from zero.
llvm::Value* ByRounding(llvm::CastInst& cast) {
  llvm::IRBuilder<> builder(&cast);
  llvm::Value* x = cast.getOperand(0);
  llvm::Type* floats = x->getType();
  const unsigned bits =
      std::max(floats->getScalarSizeInBits(), cast.getType()->getScalarSizeInBits());
  llvm::Type* integers = cast.getType()->getWithNewBitWidth(bits);
  // The upper half of an unsigned range has the bits of negative numbers.
  if (llvm::isa<llvm::FPToUIInst>(cast)) {
    const auto power = [&](unsigned exponent) {
      return llvm::ConstantFP::get(floats, std::ldexp(1.0, static_cast<int>(exponent)));
    };
    x = builder.CreateSelect(builder.CreateFCmpOGE(x, power(bits - 1)),
                             builder.CreateFSub(x, power(bits)), x);
  }
  llvm::Value* nearest = builder.CreateIntrinsic(integers, llvm::Intrinsic::lrint, {x});
  llvm::Value* back = builder.CreateSIToFP(nearest, floats);
  const auto magnitude = [&](llvm::Value* value) {
    return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
  };
  llvm::Value* sign = builder.CreateOr(builder.CreateAShr(nearest, bits - 1), 1);
  llvm::Value* whole = builder.CreateSelect(builder.CreateFCmpOGT(magnitude(back), magnitude(x)),
                                            builder.CreateSub(nearest, sign), nearest);
  return builder.CreateTrunc(whole, cast.getType());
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
      plain = ByRounding(llvm::cast<llvm::CastInst>(instruction));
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
