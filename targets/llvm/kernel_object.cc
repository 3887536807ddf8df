#include "targets/llvm/kernel_object.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "support/error.h"
#include "targets/llvm/kernel_bitcode.h"
#include "targets/llvm/repairs/emulate_fma.h"
#include "targets/llvm/repairs/peepholes.h"
#include "targets/llvm/repairs/plain_vectors.h"
#include "targets/llvm/repairs/restore_fma.h"

namespace sylvite {
namespace {

// Halide has run O3, but on RISC-V it could not see through its own predicated intrinsics, and
// nowhere through our multiply-adds. The second round of sroa and licm puts tiles in registers.
constexpr const char* kCleanUp =
    "globaldce,function(adce,sroa,instcombine<no-verify-fixpoint>,early-cse<memssa>,simplifycfg,"
    "loop-mssa(licm),sroa,gvn,dse,instcombine<no-verify-fixpoint>,adce,simplifycfg),"
    "strip-dead-prototypes";

// The neighbouring terms of an unrolled sum then share one load of the left operand.
constexpr const char* kMergeLoads =
    "function(load-store-vectorizer,instcombine<no-verify-fixpoint>)";

// Halide takes memory to be aligned to its vectors. A caller's tensor has only its elements'
// alignment, and a stack frame should not be realigned to 2 kB.
void ResetAlignments(llvm::Function& kernel, const Target& target) {
  const llvm::Align frame(target.arch == Arch::kX86_64 ? target.vector_bytes : 16);
  auto element = [&](const llvm::Value* value) {
    return kernel.getDataLayout().getABITypeAlign(value->getType()->getScalarType());
  };
  auto constant = [&](llvm::Align align) {
    return llvm::ConstantInt::get(llvm::Type::getInt32Ty(kernel.getContext()), align.value());
  };
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      slot->setAlignment(frame);
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      load->setAlignment(element(load));
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      store->setAlignment(element(store->getValueOperand()));
    } else if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      if (call->getIntrinsicID() == llvm::Intrinsic::masked_load) {
        call->setArgOperand(1, constant(element(call)));
      } else if (call->getIntrinsicID() == llvm::Intrinsic::masked_store) {
        call->setArgOperand(2, constant(element(call->getArgOperand(0))));
      } else {
        for (unsigned i = 0; i < call->arg_size(); ++i) {
          call->removeParamAttr(i, llvm::Attribute::Alignment);
        }
      }
    }
  }
}

// Halide's prefetches say that the data is used once, and x86 then keeps it out of L2.
void KeepPrefetchedData(llvm::Function& kernel) {
  constexpr int kAllCaches = 3;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::prefetch) continue;
    call->setArgOperand(2, llvm::IRBuilder<>(call).getInt32(kAllCaches));
  }
}

void ExportOnly(llvm::Module& module, llvm::Function& kernel, const std::string& symbol) {
  for (llvm::GlobalObject& global : module.global_objects()) {
    global.setComdat(nullptr);
    if (!global.isDeclaration()) global.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  kernel.setName(symbol);
  kernel.setLinkage(llvm::GlobalValue::ExternalLinkage);
  kernel.setVisibility(llvm::GlobalValue::HiddenVisibility);
  kernel.setAttributes({});
  kernel.setDoesNotThrow();
  while (!module.named_metadata_empty()) module.eraseNamedMetadata(&*module.named_metadata_begin());
}

}  // namespace

MachineCode CompileKernel(std::string_view bitcode, const std::string& symbol, const Target& target,
                          CodeFormat format) {
  llvm::LLVMContext context;
  auto parsed = llvm::parseBitcodeFile({bitcode, symbol}, context);
  if (!parsed) throw InternalError("Halide's bitcode: {}", llvm::toString(parsed.takeError()));
  llvm::Module& module = **parsed;
  llvm::Function* with_f64 = module.getFunction(kKernelWithF64);
  llvm::Function* kernel = with_f64 != nullptr ? with_f64 : module.getFunction(kKernelWithoutF64);
  Ensure(kernel != nullptr, "Halide's bitcode holds no kernel");

  ExportOnly(module, *kernel, symbol);
  Retarget(module, target, FeatureLevel::kTarget);
  if (target.arch == Arch::kRiscV64) UsePlainVectors(*kernel);
  RestoreFma(*kernel, /*has_real_f64=*/with_f64 != nullptr);
  if (!target.has_fma) EmulateFma(*kernel);
  ResetAlignments(*kernel, target);
  KeepPrefetchedData(*kernel);
  Ensure(!llvm::verifyModule(module, &llvm::errs()), "a repaired kernel is not valid LLVM");
  Optimize(module, target, kCleanUp);
  if (target.shared_factor == SharedFactor::kLane) {
    Optimize(module, target, kMergeLoads);
    SinkSplats(*kernel);
  }
  if (target.min_vlen != 0) UseRvvWideningMultiplyAdds(*kernel, target.min_vlen);
  if (target.arch == Arch::kAArch64) UseMinimumAndMaximum(*kernel);
  if (target.arch == Arch::kX86_64) SplitWideChoices(*kernel, target.vector_bytes);
  Optimize(module, target, "function(adce)");
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() && function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic) {
      throw InternalError("a kernel calls {}", function.getName().str());
    }
  }
  return EmitCode(module, target, format);
}

}  // namespace sylvite
