#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAArch64.h>
#include <llvm/Support/TargetSelect.h>

#include <algorithm>
#include <vector>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// tbl and tbx read a table of four registers, and tbx leaves a lane alone if it points beyond them.
llvm::Value* LookUpInRegisters(llvm::IRBuilder<>& builder, llvm::Value* table,
                               llvm::Value* positions) {
  constexpr int kLanes = 16, kQuarter = 4 * kLanes;
  llvm::Type* bytes = llvm::FixedVectorType::get(builder.getInt8Ty(), kLanes);
  const int lanes = LanesOf(positions);
  std::vector<llvm::Value*> parts;
  for (int first = 0; first < lanes; first += kLanes) {
    const int used = std::min(kLanes, lanes - first);
    llvm::Value* part = builder.CreateFreeze(builder.CreateShuffleVector(
        positions, llvm::createSequentialMask(first, used, kLanes - used)));
    llvm::Value* found = nullptr;
    for (int start = 0; start < 4 * kQuarter; start += kQuarter) {
      llvm::Value* quarter =
          builder.CreateIntrinsic(llvm::Intrinsic::aarch64_neon_ld1x4, {bytes, builder.getPtrTy()},
                                  {builder.CreateConstGEP1_32(builder.getInt8Ty(), table, start)});
      std::vector<llvm::Value*> operands(found != nullptr ? 1 : 0, found);
      for (unsigned i = 0; i < 4; ++i) operands.push_back(builder.CreateExtractValue(quarter, i));
      operands.push_back(builder.CreateXor(part, start));
      found = builder.CreateIntrinsic(
          start == 0 ? llvm::Intrinsic::aarch64_neon_tbl4 : llvm::Intrinsic::aarch64_neon_tbx4,
          {bytes}, operands);
    }
    parts.push_back(found);
  }
  return builder.CreateShuffleVector(
      parts.size() == 1 ? parts[0] : llvm::concatenateVectors(builder, parts),
      llvm::createSequentialMask(0, lanes, 0));
}

void UseTableInstructions(llvm::Function& kernel, const Isa& /*isa*/) {
  JoinLookUps(kernel, LookUpInRegisters);
}

// Halide does not know smmla. udot takes the same registers, and we have no other use for it.
void UseMatrixInstructions(llvm::Function& kernel, const Isa& /*isa*/) {
  for (llvm::Instruction* instruction : VectorInstructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::aarch64_neon_udot) continue;
    call->setCalledFunction(llvm::Intrinsic::getOrInsertDeclaration(
        kernel.getParent(), llvm::Intrinsic::aarch64_neon_smmla,
        {call->getType(), call->getArgOperand(1)->getType()}));
  }
}

// A chain ends in saddlp, and a depthwise window's sdot takes no lane of either operand.
void KeepLongSequencesInOrder(llvm::Function& kernel, const Isa& isa) {
  const auto is_zipped = [](const llvm::Value* operand) {
    const auto* cast = llvm::dyn_cast<llvm::BitCastInst>(operand);
    const auto* zip = llvm::dyn_cast<llvm::ShuffleVectorInst>(cast ? cast->getOperand(0) : operand);
    return zip != nullptr && !llvm::isSplatValue(zip);
  };
  for (const llvm::Instruction* instruction : VectorInstructions(kernel)) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(instruction);
    const auto id = call != nullptr ? call->getIntrinsicID() : llvm::Intrinsic::not_intrinsic;
    if (id == llvm::Intrinsic::aarch64_neon_saddlp ||
        (id == llvm::Intrinsic::aarch64_neon_sdot && is_zipped(call->getArgOperand(1)) &&
         is_zipped(call->getArgOperand(2))))
      return KeepOrder(kernel, isa);
  }
}

}  // namespace

const Architecture kAArch64 = {
    .name = "aarch64",
    .emulator = "qemu-aarch64",
    .machines = {"aarch64"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(AArch64),
    .triple = "aarch64-unknown-linux-gnu",
    .baseline_cpu = "generic",
    .baseline_features = "+neon",
    // Bit 11 says that a program may read the CPU's own registers of features.
    .signs = {{"neon", kHwcap, 1},
              {"fullfp16", kHwcap, 10},
              {"dotprod", kHwcap, 20},
              {"i8mm", kHwcap, 11},
              {"i8mm", kIsar1High, 20}},
    // Android and Fuchsia keep x18 for themselves, and any of this code may meet a Cortex-A53.
    .safety_features = "+reserve-x18,+fix-cortex-a53-835769",
    .protection_flags = {"branch-target-enforcement", "sign-return-address",
                         "guarded-control-stack"},
    .protection_attributes = {{"branch-target-enforcement", ""},
                              {"sign-return-address", "non-leaf"}},
    .early_repairs = {UseTableInstructions, UseMatrixInstructions},
    // With these, the neighbouring terms of an unrolled sum share one load of the left operand.
    .extra_passes = "function(load-store-vectorizer,instcombine<no-verify-fixpoint>)",
    .late_repairs = {SinkSplats, UseMinimumAndMaximum, KeepLongSequencesInOrder},
    .linker_emulation = "aarch64linux",
    .linker_flags = {"--fix-cortex-a53-843419"},
};

}  // namespace sylvite
