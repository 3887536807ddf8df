#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/ValueHandle.h>

#include <array>
#include <string_view>
#include <vector>

#include "support/error.h"
#include "targets/llvm/kernel_bitcode.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

bool IsF64(const llvm::Value* value) { return value->getType()->getScalarType()->isDoubleTy(); }

// On some CPUs, Halide makes a 64-bit integer from an f32 by calling an intrinsic that takes an
// f64, which has to stay.
bool ConvertsToInteger(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::CallInst>(instruction) && instruction.getType()->isIntOrIntVectorTy(64);
}

void Replace(llvm::Instruction& old, llvm::Value* replacement) {
  old.replaceAllUsesWith(replacement);
  old.eraseFromParent();
}

// Every f64 value here is either a widened f32 or the exact product of two, which LLVM may since
// have moved through shuffles, selects and phis. Each gets an f32 twin: one factor or two.
class Narrower {
 public:
  void Run(llvm::Function& kernel) {
    std::vector<llvm::Instruction*> exits;
    for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
      if (ConvertsToInteger(instruction)) continue;
      if (!IsF64(&instruction) && llvm::any_of(instruction.operand_values(), IsF64)) {
        exits.push_back(&instruction);
      }
    }
    // A twin can be another exit, so each is tracked while the exits are replaced.
    std::vector<llvm::WeakTrackingVH> twins;
    for (llvm::Instruction* exit : exits) {
      if (!llvm::isa<llvm::FPTruncInst>(exit)) Fail(*exit);
      twins.emplace_back(Narrow(exit->getOperand(0), kWhole));
    }
    for (size_t i = 0; i < exits.size(); ++i) Replace(*exits[i], twins[i]);
  }

 private:
  enum Part : uint8_t { kWhole, kFirstFactor, kSecondFactor };

  [[noreturn]] static void Fail(const llvm::Value& value) {
    std::string text;
    llvm::raw_string_ostream(text) << value;
    throw InternalError("a multiply-add was not recognised at {}", text);
  }

  static bool IsProduct(llvm::Value* value, llvm::SmallPtrSetImpl<llvm::Value*>& seen) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr || !IsF64(value) || !seen.insert(value).second) return false;
    if (instruction->getOpcode() == llvm::Instruction::FMul) return true;
    if (instruction->isBinaryOp()) return false;
    return llvm::any_of(instruction->operand_values(),
                        [&](llvm::Value* operand) { return IsProduct(operand, seen); });
  }

  static bool IsProduct(llvm::Value* value) {
    llvm::SmallPtrSet<llvm::Value*, 8> seen;
    return IsProduct(value, seen);
  }

  static llvm::Type* NarrowType(const llvm::Value* value) {
    return value->getType()->getWithNewType(llvm::Type::getFloatTy(value->getContext()));
  }

  // Whether LLVM has folded a product of constants into one that f32 cannot hold.
  static bool IsWideConstant(llvm::Value* value) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(value);
    if (constant == nullptr) return false;
    llvm::IRBuilder<> folder(value->getContext());
    return folder.CreateFPExt(folder.CreateFPTrunc(constant, NarrowType(value)),
                              value->getType()) != constant;
  }

  llvm::Value* Narrow(llvm::Value* value, Part part) {
    if (!IsF64(value)) return value;  // A lane number or a condition.
    if (llvm::Value* known = twins_[part].lookup(value)) return known;
    if (part == kSecondFactor && !IsProduct(value))
      return llvm::ConstantFP::get(NarrowType(value), 1);
    if (part == kFirstFactor && !IsProduct(value)) return Narrow(value, kWhole);
    llvm::Value* twin = MakeTwin(value, part);
    return twins_[part][value] = twin;
  }

  llvm::Value* MakeTwin(llvm::Value* value, Part part) {
    if (llvm::isa<llvm::Constant>(value)) {
      if (IsWideConstant(value)) Fail(*value);
      return llvm::IRBuilder<>(value->getContext()).CreateFPTrunc(value, NarrowType(value));
    }
    auto& old = llvm::cast<llvm::Instruction>(*value);
    llvm::IRBuilder<> builder(&old);
    auto operand = [&](unsigned i) { return Narrow(old.getOperand(i), part); };
    switch (old.getOpcode()) {
      case llvm::Instruction::FPExt:
        return builder.CreateFPExt(old.getOperand(0), NarrowType(value));  // It may be an f16.
      case llvm::Instruction::FNeg:
        return part == kSecondFactor ? operand(0) : builder.CreateFNeg(operand(0));
      case llvm::Instruction::FMul:
        if (part != kWhole) return Narrow(old.getOperand(part == kFirstFactor ? 0 : 1), kWhole);
        return builder.CreateFMul(operand(0), operand(1));  // Its addend was -0.
      case llvm::Instruction::FAdd:
      case llvm::Instruction::FSub:
        return Fused(old, builder);
      case llvm::Instruction::PHI: {
        auto& phi = llvm::cast<llvm::PHINode>(old);
        llvm::PHINode* twin = builder.CreatePHI(NarrowType(value), phi.getNumIncomingValues());
        twins_[part][value] = twin;  // A loop leads back to it.
        for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
          twin->addIncoming(operand(i), phi.getIncomingBlock(i));
        }
        return twin;
      }
      case llvm::Instruction::ShuffleVector:
      case llvm::Instruction::InsertElement:
      case llvm::Instruction::ExtractElement:
      case llvm::Instruction::Select:
      case llvm::Instruction::Freeze: {
        llvm::Instruction* twin = old.clone();
        twin->mutateType(NarrowType(value));
        for (unsigned i = 0; i < old.getNumOperands(); ++i) twin->setOperand(i, operand(i));
        return builder.Insert(twin);
      }
      default:
        Fail(old);
    }
  }

  llvm::Value* Fused(llvm::Instruction& sum, llvm::IRBuilder<>& builder) {
    const unsigned product = IsProduct(sum.getOperand(1)) ? 1 : 0;
    if (product == 1 && IsProduct(sum.getOperand(0))) Fail(sum);
    llvm::Value* first = Narrow(sum.getOperand(product), kFirstFactor);
    llvm::Value* second = Narrow(sum.getOperand(product), kSecondFactor);
    llvm::Value* addend = Narrow(sum.getOperand(1 - product), kWhole);
    if (sum.getOpcode() == llvm::Instruction::FSub) {
      llvm::Value*& negated = product == 1 ? first : addend;
      negated = builder.CreateFNeg(negated);
    }
    return builder.CreateFMA(first, second, addend);
  }

  std::array<llvm::DenseMap<llvm::Value*, llvm::Value*>, 3> twins_;
};

}  // namespace

void RestoreFma(llvm::Function& kernel, bool has_real_f64) {
  if (!has_real_f64) Narrower().Run(kernel);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr || call->getCalledFunction() == nullptr) continue;
    const std::string_view name = call->getCalledFunction()->getName();
    auto operand = [&](unsigned i) { return call->getArgOperand(i); };
    if (name == kOpaqueF32) {
      Replace(*call, operand(0));
    } else if (name == kFmaF32 || name == kFmaF64) {
      Replace(*call, llvm::IRBuilder<>(call).CreateFMA(operand(0), operand(1), operand(2)));
    }
  }
}

}  // namespace sylvite
