#include "targets/llvm/codegen.h"

#include <memory>
#include <mutex>

#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "support/error.h"
#include "targets/llvm/repairs/llvm_option.h"
#include "targets/llvm/stack_depth.h"

namespace sylvite {
namespace {

// Functions override the machine's CPU and features with their own.
std::unique_ptr<llvm::TargetMachine> MakeMachine(const Target& target) {
  static std::once_flag initialized;
  std::call_once(initialized, [] {
    for (const Target& each : AllTargets()) each.isa.architecture->initialize_llvm();
  });

  const Architecture& architecture = *target.isa.architecture;
  const llvm::Triple triple{std::string(architecture.triple)};
  std::string error;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(triple, error);
  if (back_end == nullptr) throw InternalError("{}", error);

  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  // A debugger finds this section in the ELF file, and it takes no flash.
  options.ForceDwarfFrameSection = architecture.is_microcontroller;
  options.MCOptions.ABIName = architecture.abi;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(back_end->createTargetMachine(
      triple, target.isa.llvm_cpu, target.isa.llvm_features, options,
      architecture.is_microcontroller ? llvm::Reloc::Static : llvm::Reloc::PIC_, std::nullopt,
      llvm::CodeGenOptLevel::Aggressive));
}

// Records the frames that LLVM warns of, and keeps its errors, which would otherwise end the
// process.
struct Diagnostics : llvm::DiagnosticHandler {
  bool isAnalysisRemarkEnabled(llvm::StringRef pass) const override {
    return scalable_vectors && pass == "stack-frame-layout";
  }

  bool handleDiagnostics(const llvm::DiagnosticInfo& info) override {
    if (const auto* frame = llvm::dyn_cast<llvm::DiagnosticInfoStackSize>(&info)) {
      frames[&frame->getFunction()] += static_cast<int64_t>(frame->getStackSize());
    } else if (const auto* layout = llvm::dyn_cast<llvm::DiagnosticInfoOptimizationBase>(&info)) {
      AddVectorSlots(*layout);
    } else if (info.getSeverity() == llvm::DS_Error) {
      llvm::raw_string_ostream stream(errors);
      llvm::DiagnosticPrinterRawOStream printer(stream);
      info.print(printer);
    }
    return true;
  }

  // A frame's size leaves out spilt scalable registers, whose size the CPU decides.
  void AddVectorSlots(const llvm::DiagnosticInfoOptimizationBase& layout) {
    constexpr int64_t kBitsPerVscale = 64;
    for (const auto& argument : layout.getArgs()) {
      llvm::StringRef size = argument.Val;
      if (argument.Key != "Size" || !size.consume_front("vscale x ")) continue;
      frames[&layout.getFunction()] += std::stoll(size.str()) * (kStackVlen / kBitsPerVscale);
    }
  }

  bool scalable_vectors = false;
  FrameSizes frames;
  std::string errors;
};

}  // namespace

std::vector<std::string> FeaturesOf(const Target& target) {
  const auto machine = MakeMachine(target);
  std::vector<std::string> features;
  for (const auto& feature : machine->getMCSubtargetInfo()->getEnabledProcessorFeatures()) {
    features.emplace_back(feature.Key);
  }
  return features;
}

int PointerBytes(const Target& target) {
  return static_cast<int>(MakeMachine(target)->getPointerSize(0));
}

void Retarget(llvm::Module& module, const Target& target, FeatureLevel level) {
  const auto machine = MakeMachine(target);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  // These flags repeat the ISA, ABI and code model that the module was first made for.
  if (llvm::NamedMDNode* flags = module.getModuleFlagsMetadata()) flags->eraseFromParent();

  const Architecture& architecture = *target.isa.architecture;
  if (!architecture.is_microcontroller) module.setPICLevel(llvm::PICLevel::BigPIC);
  module.setModuleInlineAsm(architecture.module_assembly);
  for (const std::string_view flag : architecture.protection_flags)
    module.addModuleFlag(llvm::Module::Min, flag, 1);
  const bool baseline = level == FeatureLevel::kBaseline && !architecture.is_microcontroller;
  std::string features(baseline ? architecture.baseline_features : target.isa.llvm_features);
  if (!architecture.safety_features.empty())
    features.append(",").append(architecture.safety_features);
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.addFnAttr("target-cpu", baseline ? architecture.baseline_cpu : target.isa.llvm_cpu);
    function.addFnAttr("target-features", features);
    for (const auto& [name, value] : architecture.protection_attributes)
      function.addFnAttr(name, value);
    function.removeFnAttr("tune-cpu");
    function.removeFnAttr("use-soft-float");
    if (architecture.is_microcontroller) function.removeFnAttr("frame-pointer");
    if (!target.core.llvm_tuning.empty()) function.addFnAttr("tune-cpu", target.core.llvm_tuning);
    // The red zone would be stack that no frame accounts for.
    function.addFnAttr(llvm::Attribute::NoRedZone);
  }
}

void Optimize(llvm::Module& module, const Target& target, const std::string& pipeline) {
  const auto machine = MakeMachine(target);
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graphs;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(machine.get());
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(call_graphs);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, call_graphs, modules);

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
    throw InternalError("bad pass pipeline: {}", llvm::toString(std::move(error)));
  }
  passes.run(module, modules);
}

MachineCode EmitCode(llvm::Module& module, const Target& target, CodeFormat format,
                     int64_t outside_stack_bytes) {
  std::string faults;
  llvm::raw_string_ostream fault_stream(faults);
  if (llvm::verifyModule(module, &fault_stream)) throw InternalError("bad LLVM IR: {}", faults);

  auto handler = std::make_unique<Diagnostics>();
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    function.addFnAttr("warn-stack-size", "0");
    if (!target.isa.architecture->is_microcontroller)
      function.setUWTableKind(llvm::UWTableKind::Async);
    handler->frames[&function] = target.isa.architecture->return_address_bytes;
  }

  const auto machine = MakeMachine(target);
  // The pass that joins neighbouring loads on 32-bit Arm gives wrong addresses. After three floats
  // of a vector it advances the base by 12 bytes for 16. It may also overwrite a base that is still
  // needed (LLVM's issue 223630).
  SetLlvmOption("arm-load-store-opt", "false");
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  const auto type = format == CodeFormat::kObject ? llvm::CodeGenFileType::ObjectFile
                                                  : llvm::CodeGenFileType::AssemblyFile;
  Ensure(!machine->addPassesToEmitFile(passes, stream, nullptr, type), "LLVM cannot emit code");

  handler->scalable_vectors = target.isa.min_vlen != 0;
  const Diagnostics& diagnostics = *handler;
  module.getContext().setDiagnosticHandler(std::move(handler));
  passes.run(module);
  if (!diagnostics.errors.empty()) throw InternalError("LLVM: {}", diagnostics.errors);

  return {std::string(bytes), StackDepth(module, diagnostics.frames, outside_stack_bytes)};
}

}  // namespace sylvite
