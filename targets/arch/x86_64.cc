#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsX86.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Transforms/Utils/Local.h>

#include <algorithm>

#include "support/error.h"
#include "targets/arch/architectures.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// Makes each pmaddwd of ones and a pmaddubsw one vpdpbusd, which also takes in an addition.
template <llvm::Intrinsic::ID kPairs, llvm::Intrinsic::ID kJoin, llvm::Intrinsic::ID kDot>
void ReplaceStandIns(llvm::Function& kernel) {
  namespace pm = llvm::PatternMatch;
  llvm::SmallVector<llvm::WeakTrackingVH> replaced;
  for (llvm::Instruction* products : VectorInstructions(kernel)) {
    llvm::Value *a = nullptr, *b = nullptr;
    const auto pairs = pm::m_Intrinsic<kPairs>(pm::m_Value(a), pm::m_Value(b));
    if (!pm::match(products, pm::m_Intrinsic<kJoin>(pairs, pm::m_One()))) continue;
    llvm::Type* type = products->getType();
    llvm::Instruction* sum = products->hasOneUse() ? products->user_back() : products;
    llvm::Value* so_far = nullptr;
    if (!pm::match(sum, pm::m_c_Add(pm::m_Specific(products), pm::m_Value(so_far)))) {
      sum = products;
      so_far = llvm::Constant::getNullValue(type);
    }
    llvm::IRBuilder<> builder(sum);
    sum->replaceAllUsesWith(builder.CreateIntrinsic(
        type, kDot, {so_far, builder.CreateBitCast(a, type), builder.CreateBitCast(b, type)}));
    replaced.emplace_back(sum);
  }
  llvm::RecursivelyDeleteTriviallyDeadInstructions(replaced);
}

// Halide knows VNNI only as a part of AVX-512.
void UseVnniWithoutAvx512(llvm::Function& kernel, const Isa& isa) {
  using namespace llvm::Intrinsic;  // NOLINT(google-build-using-namespace)
  if (std::ranges::none_of(isa.dots, &Dot::has_stand_in)) return;
  ReplaceStandIns<x86_avx2_pmadd_ub_sw, x86_avx2_pmadd_wd, x86_avx512_vpdpbusd_256>(kernel);
  ReplaceStandIns<x86_ssse3_pmadd_ub_sw_128, x86_sse2_pmadd_wd, x86_avx512_vpdpbusd_128>(kernel);
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    const ID id = call != nullptr ? call->getIntrinsicID() : not_intrinsic;
    Ensure(id != x86_avx2_pmadd_ub_sw && id != x86_ssse3_pmadd_ub_sw_128 && id != sadd_sat,
           "a sum that saturates was not replaced");
  }
}

}  // namespace

const Architecture kX86_64 = {
    .name = "x86_64",
    .emulator = "qemu-x86_64",
    .machines = {"x86_64"},
    .initialize_llvm = SYLVITE_LLVM_BACK_END(X86),
    .triple = "x86_64-unknown-linux-gnu",
    .baseline_cpu = "x86-64",
    .signs = {{"sse3", kCpuid1Ecx, 0},
              {"ssse3", kCpuid1Ecx, 9},
              {"fma", kCpuid1Ecx, 12},
              {"cx16", kCpuid1Ecx, 13},
              {"sse4.1", kCpuid1Ecx, 19},
              {"sse4.2", kCpuid1Ecx, 20},
              {"movbe", kCpuid1Ecx, 22},
              {"popcnt", kCpuid1Ecx, 23},
              {"avx", kCpuid1Ecx, 28},
              {"avx", kXcr0, 1},
              {"avx", kXcr0, 2},
              {"f16c", kCpuid1Ecx, 29},
              {"bmi", kCpuid7Ebx, 3},
              {"avx2", kCpuid7Ebx, 5},
              {"bmi2", kCpuid7Ebx, 8},
              {"avx512f", kCpuid7Ebx, 16},
              {"avx512f", kXcr0, 5},
              {"avx512f", kXcr0, 6},
              {"avx512f", kXcr0, 7},
              {"avx512dq", kCpuid7Ebx, 17},
              {"avx512cd", kCpuid7Ebx, 28},
              {"avx512bw", kCpuid7Ebx, 30},
              {"avx512vl", kCpuid7Ebx, 31},
              {"avx512vnni", kCpuid7Ecx, 11},
              {"avxvnni", kCpuid7Sub1Eax, 4},
              {"sahf", kCpuid80000001Ecx, 0},
              {"lzcnt", kCpuid80000001Ecx, 5}},
    .protection_flags = {"cf-protection-branch", "cf-protection-return"},
    .return_address_bytes = 8,
    .aligns_slots_to_vectors = true,
    .early_repairs = {UseVnniWithoutAvx512},
    .late_repairs = {SplitWideChoices},
    .linker_emulation = "elf_x86_64",
    .far_weights_section = ".lrodata.sylvite_weights",
};

}  // namespace sylvite
