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
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "support/error.h"
#include "targets/llvm/stack_depth.h"

namespace sylvite {
namespace {

struct Architecture {
  const char* triple;
  const char* abi;
  const char* baseline_cpu;
  const char* baseline_features;
  // What a call pushes, which LLVM does not count in the callee's frame.
  int return_address_bytes;
  // What all of its code needs, whatever the target.
  const char* safety_features = "";
  // The module flags that protect branches and returns. A linker marks a program as protected only
  // if every object in it is.
  std::vector<const char*> protections;
};

Architecture ArchitectureOf(const Target& target) {
  switch (target.arch) {
    case Arch::kX86_64:
      return {"x86_64-unknown-linux-gnu",
              "",
              "x86-64",
              "",
              8,
              "",
              {"cf-protection-branch", "cf-protection-return"}};
    case Arch::kAArch64:
      // Android and Fuchsia keep x18 for themselves, and any of this code may meet a Cortex-A53.
      return {"aarch64-unknown-linux-gnu",
              "",
              "generic",
              "+neon",
              0,
              "+reserve-x18,+fix-cortex-a53-835769",
              {"branch-target-enforcement", "sign-return-address", "guarded-control-stack"}};
    case Arch::kRiscV64:
      return {"riscv64-unknown-linux-gnu", "lp64d", "generic-rv64", "+m,+a,+f,+d,+c", 0};
  }
  throw InternalError("unknown architecture");
}

void InitializeBackEnds() {
#define SYLVITE_INITIALIZE(name)      \
  LLVMInitialize##name##TargetInfo(); \
  LLVMInitialize##name##Target();     \
  LLVMInitialize##name##TargetMC();   \
  LLVMInitialize##name##AsmParser();  \
  LLVMInitialize##name##AsmPrinter()
  SYLVITE_INITIALIZE(X86);
  SYLVITE_INITIALIZE(AArch64);
  SYLVITE_INITIALIZE(RISCV);
#undef SYLVITE_INITIALIZE
}

// Functions override the machine's CPU and features with their own.
std::unique_ptr<llvm::TargetMachine> MakeMachine(const Target& target) {
  static std::once_flag initialized;
  std::call_once(initialized, InitializeBackEnds);

  const Architecture architecture = ArchitectureOf(target);
  const llvm::Triple triple(architecture.triple);
  std::string error;
  const llvm::Target* back_end = llvm::TargetRegistry::lookupTarget(triple, error);
  if (back_end == nullptr) throw InternalError("{}", error);

  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  options.MCOptions.ABIName = architecture.abi;
  options.MCOptions.AsmVerbose = true;
  return std::unique_ptr<llvm::TargetMachine>(back_end->createTargetMachine(
      triple, target.llvm_cpu, target.llvm_features, options, llvm::Reloc::PIC_, std::nullopt,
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

  // A frame's size leaves out spilt RVV registers, whose size the CPU decides.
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

void Retarget(llvm::Module& module, const Target& target, FeatureLevel level) {
  const auto machine = MakeMachine(target);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());
  // These flags repeat the ISA, ABI and code model that the module was first made for.
  if (llvm::NamedMDNode* flags = module.getModuleFlagsMetadata()) flags->eraseFromParent();
  module.setPICLevel(llvm::PICLevel::BigPIC);

  const Architecture architecture = ArchitectureOf(target);
  for (const char* flag : architecture.protections)
    module.addModuleFlag(llvm::Module::Min, flag, 1);
  const bool baseline = level == FeatureLevel::kBaseline;
  std::string features(baseline ? architecture.baseline_features : target.llvm_features);
  if (*architecture.safety_features != '\0')
    features += std::string(",") + architecture.safety_features;
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.addFnAttr("target-cpu", baseline ? architecture.baseline_cpu : target.llvm_cpu);
    function.addFnAttr("target-features", features);
    if (target.arch == Arch::kAArch64) {
      function.addFnAttr("branch-target-enforcement");
      function.addFnAttr("sign-return-address", "non-leaf");
    }
    function.removeFnAttr("tune-cpu");
    if (!target.llvm_tuning.empty()) function.addFnAttr("tune-cpu", target.llvm_tuning);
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
    handler->frames[&function] = ArchitectureOf(target).return_address_bytes;
  }

  const auto machine = MakeMachine(target);
  llvm::SmallString<0> bytes;
  llvm::raw_svector_ostream stream(bytes);
  llvm::legacy::PassManager passes;
  const auto type = format == CodeFormat::kObject ? llvm::CodeGenFileType::ObjectFile
                                                  : llvm::CodeGenFileType::AssemblyFile;
  Ensure(!machine->addPassesToEmitFile(passes, stream, nullptr, type), "LLVM cannot emit code");

  handler->scalable_vectors = target.min_vlen != 0;
  const Diagnostics& diagnostics = *handler;
  module.getContext().setDiagnosticHandler(std::move(handler));
  passes.run(module);
  if (!diagnostics.errors.empty()) throw InternalError("LLVM: {}", diagnostics.errors);

  return {std::string(bytes), StackDepth(module, diagnostics.frames, outside_stack_bytes)};
}

}  // namespace sylvite
