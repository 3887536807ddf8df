#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsRISCV.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/TargetSelect.h>

#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// Names vwmul or vwmacc for each product of integers of half its width. Of several that share a
// factor, LLVM finds only one.
void UseWideningMultiplications(llvm::Function& kernel, const Isa& isa) {
  namespace pm = llvm::PatternMatch;
  constexpr int kBitsPerVscale = 64;
  constexpr int kTailAgnostic = 1;
  if (isa.min_vlen == 0) return;
  // Going backwards finds a sum before its product, which then has no use.
  const std::vector<llvm::Instruction*> vectors = VectorInstructions(kernel);
  for (llvm::Instruction* root : llvm::reverse(vectors)) {
    llvm::Value *a = nullptr, *b = nullptr, *so_far = nullptr;
    const unsigned bits = root->getType()->getScalarSizeInBits();
    const auto product = pm::m_Mul(pm::m_Value(a), pm::m_Value(b));
    const bool adds = pm::match(root, pm::m_c_Add(pm::m_OneUse(product), pm::m_Value(so_far)));
    if (root->use_empty() ||
        !(adds ? bits == 16 || bits == 32 : bits == 16 && pm::match(root, product)))
      continue;
    auto is_narrow = [&](const llvm::Value* factor) {
      const llvm::Value* scalar = llvm::getSplatValue(factor);
      return llvm::ComputeMaxSignificantBits(scalar != nullptr ? scalar : factor,
                                             kernel.getDataLayout()) <= bits / 2;
    };
    const int lanes = LanesOf(root);
    const int per_vscale = lanes * kBitsPerVscale / isa.min_vlen;
    const bool fits_a_group =
        llvm::isPowerOf2_32(per_vscale) && llvm::isPowerOf2_32(lanes) && per_vscale <= 16;
    if (!fits_a_group || !is_narrow(a) || !is_narrow(b)) continue;

    llvm::IRBuilder<> builder(root);
    auto in_group = [&](llvm::Value* vector) -> llvm::Value* {
      auto* group = llvm::ScalableVectorType::get(vector->getType()->getScalarType(), per_vscale);
      return builder.CreateInsertVector(group, llvm::PoisonValue::get(group), vector, uint64_t{0});
    };
    auto narrowed = [&](llvm::Value* value) {
      return builder.CreateTrunc(value, value->getType()->getWithNewBitWidth(bits / 2));
    };
    // A byte may be widened after it is repeated, and not before.
    auto scalar_of = [&](llvm::Value* factor) -> llvm::Value* {
      auto* wide = llvm::isa<llvm::ZExtInst, llvm::SExtInst>(factor)
                       ? llvm::cast<llvm::CastInst>(factor)
                       : nullptr;
      llvm::Value* one = llvm::getSplatValue(wide != nullptr ? wide->getOperand(0) : factor);
      if (one == nullptr || wide == nullptr) return one;
      return builder.CreateCast(wide->getOpcode(), one, builder.getIntNTy(bits));
    };
    if (scalar_of(b) != nullptr) std::swap(a, b);
    llvm::Value* scalar = scalar_of(a);
    llvm::Value* shared = scalar != nullptr ? narrowed(scalar) : in_group(narrowed(a));
    llvm::Value* wide = in_group(adds ? so_far : llvm::PoisonValue::get(root->getType()));
    llvm::Value *other = in_group(narrowed(b)), *length = builder.getInt64(lanes);
    wide = adds ? builder.CreateIntrinsic(
                      wide->getType(), llvm::Intrinsic::riscv_vwmacc,
                      {wide, shared, other, length, builder.getInt64(kTailAgnostic)})
                : builder.CreateIntrinsic(wide->getType(), llvm::Intrinsic::riscv_vwmul,
                                          {wide, other, shared, length});
    root->replaceAllUsesWith(builder.CreateExtractVector(root->getType(), wide, uint64_t{0}));
    for (llvm::Use& operand : root->operands()) operand = llvm::PoisonValue::get(root->getType());
    if (!adds || scalar == nullptr) KeepOrder(kernel, isa);
  }
}

void UseIndexedLoads(llvm::Function& kernel, const Isa& /*isa*/) {
  JoinLookUps(
      kernel,
      [](llvm::IRBuilder<>& builder, llvm::Value* table, llvm::Value* positions) -> llvm::Value* {
        llvm::Value* wide =
            builder.CreateZExt(positions, positions->getType()->getWithNewBitWidth(64));
        return builder.CreateMaskedGather(positions->getType(),
                                          builder.CreateGEP(builder.getInt8Ty(), table, wide),
                                          llvm::Align(1));
      });
}

}  // namespace

const Architecture kRiscV64 = {
    .name = "riscv64",
    .emulator = "qemu-riscv64",
    .machines = {"riscv64"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(RISCV),
    .triple = "riscv64-unknown-linux-gnu",
    .abi = "lp64d",
    .baseline_cpu = "generic-rv64",
    .baseline_features = "+m,+a,+f,+d,+c",
    .signs = {{"v", kHwcap, 'V' - 'A'}},
    .has_scalable_vectors = true,
    .early_repairs = {UsePlainVectors, UseIndexedLoads},
    .late_repairs = {UseWideningMultiplications, KeepScalarsInOrder},
    .linker_emulation = "elf64lriscv",
    // GNU ld 2.40 refuses attributes that name newer extensions. They would also claim vectors for
    // the whole program, which must still run where there are none.
    .dropped_sections = {".riscv.attributes"},
};

}  // namespace sylvite
