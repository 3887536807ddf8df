#include "targets/llvm/kernel_object.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>

#include "support/error.h"
#include "targets/llvm/kernel_bitcode.h"
#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// Halide has run O3, but LLVM could not see through its predicated intrinsics, nor through our
// spelling of multiply-adds. The second round of sroa and licm puts tiles in registers.
constexpr const char* kCleanUp =
    "globaldce,function(adce,sroa,instcombine<no-verify-fixpoint>,early-cse<memssa>,simplifycfg,"
    "loop-mssa(licm),sroa,gvn,dse,instcombine<no-verify-fixpoint>,adce,simplifycfg),"
    "strip-dead-prototypes";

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
  const Isa& isa = target.isa;
  for (const Repair repair : isa.architecture->early_repairs) repair(*kernel, isa);
  RestoreFma(*kernel, /*has_real_f64=*/with_f64 != nullptr);
  for (const Repair repair :
       {RestoreHalves, LoadLookUps, EmulateFma, ResetAlignments, KeepPrefetchedData})
    repair(*kernel, isa);
  Ensure(!llvm::verifyModule(module, &llvm::errs()), "a repaired kernel is not valid LLVM");
  Optimize(module, target, kCleanUp);
  if (const std::string& more = isa.architecture->extra_passes; !more.empty())
    Optimize(module, target, more);
  for (const Repair repair : isa.architecture->late_repairs) repair(*kernel, isa);
  Optimize(module, target, "function(adce)");
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() && function.getIntrinsicID() == llvm::Intrinsic::not_intrinsic) {
      throw InternalError("a kernel calls {}", function.getName().str());
    }
  }
  return EmitCode(module, target, format);
}

}  // namespace sylvite
