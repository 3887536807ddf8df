#include "targets/library/library.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <tuple>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "support/error.h"
#include "targets/entry/entry.h"
#include "targets/entry/exports.h"
#include "targets/entry/runtime_layout.h"
#include "targets/library/header.h"
#include "targets/library/link.h"
#include "targets/llvm/stack_depth.h"

namespace sylvite {
namespace {

// An archive gives a member's size in ten digits.
constexpr int64_t kMostFarBytes = 9'900'000'000;

// For libc's getauxval, the one function that we call and do not compile.
constexpr int64_t kForeignStackBytes = 64;

// A kernel may round the stack pointer down, to align its vectors.
constexpr int64_t kRealignmentBytes = 64;
constexpr int64_t kStackAlignment = 16;

std::unique_ptr<llvm::Module> ParseBitcode(std::string_view bitcode, llvm::LLVMContext& context) {
  auto module = llvm::parseBitcodeFile({bitcode, "sylvite"}, context);
  if (!module) throw InternalError("{}", llvm::toString(module.takeError()));
  return std::move(*module);
}

void Internalize(llvm::Module& module) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    if (object.isDeclaration()) continue;
    object.setComdat(nullptr);
    object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
}

void Expose(llvm::Module& module, const char* name, const std::string& as,
            llvm::GlobalValue::VisibilityTypes visibility) {
  llvm::Function* function = module.getFunction(name);
  function->setName(as);
  function->setLinkage(llvm::GlobalValue::ExternalLinkage);
  function->setVisibility(visibility);
}

// Its target is the least demanding, and its plan has all the weights.
const Variant& Last(const LibrarySource& source) { return source.variants.back(); }

const Architecture& ArchitectureOf(const LibrarySource& source) {
  return *Last(source).target.isa.architecture;
}

std::string TargetNames(const LibrarySource& source) {
  const auto name = [](const Variant& variant) { return variant.target.name; };
  return llvm::join(llvm::map_range(source.variants, name), ",");
}

// The most that one object of a C program can take.
int64_t MostObjectBytes(const LibrarySource& source) {
  return llvm::maxIntN(8 * int64_t{PointerBytes(Last(source).target)});
}

// Exact on one thread, and enough on more. Nothing if no workspace can be enough for all inputs.
std::optional<Demand> WorstCase(const LibrarySource& source) {
  Dim on_one_thread, scratch;
  for (const Variant& variant : source.variants) {
    const std::optional<Demand>& worst = variant.plan.worst_case;
    if (!worst) return std::nullopt;
    on_one_thread = Max(on_one_thread, worst->tensor_bytes + worst->scratch_bytes);
    scratch = Max(scratch, worst->scratch_bytes);
  }
  if (on_one_thread.range().max > MostObjectBytes(source)) return std::nullopt;
  return Demand{on_one_thread - scratch, scratch};
}

MachineCode Finish(llvm::Module& module, const LibrarySource& source, CodeFormat format,
                   int64_t outside_stack_bytes = 0) {
  const Target& target = Last(source).target;
  Retarget(module, target, FeatureLevel::kBaseline);
  if (source.system == System::kAndroid)
    module.appendModuleInlineAsm(ArchitectureOf(source).android_assembly);
  Optimize(module, target, "globaldce");
  return EmitCode(module, target, format, outside_stack_bytes);
}

bool HasFarWeights(const LibrarySource& source) {
  return !ArchitectureOf(source).far_weights_section.empty() &&
         Last(source).plan.weight_bytes > kMostNearBytes;
}

void PutWeightsFar(llvm::Module& module, std::string_view section) {
  for (llvm::GlobalVariable& global : module.globals()) {
    if (std::string_view(global.getSection()) != kWeightsSection) continue;
    global.setSection(section);
    global.setCodeModel(llvm::CodeModel::Large);
  }
}

// Under the model's own names, so that the pools of several models do not clash.
std::string CompilePool(const LibrarySource& source) {
  llvm::LLVMContext context;
  const auto module = ParseBitcode(source.pool_bitcode, context);
  Internalize(*module);
  const std::string& name = source.signature.name;
  Expose(*module, "SylvitePoolStart", name + "_pool_start", llvm::GlobalValue::DefaultVisibility);
  Expose(*module, "SylvitePoolStop", name + "_pool_stop", llvm::GlobalValue::DefaultVisibility);
  Expose(*module, "SylviteRunInterruptibly", name + "_run_interruptibly",
         llvm::GlobalValue::DefaultVisibility);
  Expose(*module, "SylviteModelRun", name + "_run", llvm::GlobalValue::DefaultVisibility);
  return SealObject(Finish(*module, source, CodeFormat::kObject).bytes, ArchitectureOf(source));
}

// One object of them all, with just the helpers that they call, and the stack that those take.
MachineCode MergeWithHelpers(const LibrarySource& source, std::vector<std::string_view> objects) {
  MachineCode merged = {MergeObjects(objects)}, helpers;
  std::set<std::string> wanted;
  objects.emplace_back();
  // A helper may call another.
  for (std::set<std::string> missing; !(missing = UndefinedSymbols(merged.bytes)).empty();) {
    if (source.helper_bitcode.empty())
      throw InternalError("the library would need {}", *missing.begin());
    wanted.merge(missing);
    llvm::LLVMContext context;
    const auto module = ParseBitcode(source.helper_bitcode, context);
    Internalize(*module);
    for (const std::string& name : wanted) {
      llvm::Function* helper = module->getFunction(name);
      if (helper == nullptr || helper->isDeclaration())
        throw InternalError("the library would need {}", name);
      helper->addFnAttr(kHelperAttribute);
      Expose(*module, name.c_str(), name, llvm::GlobalValue::HiddenVisibility);
    }
    helpers = Finish(*module, source, CodeFormat::kObject);
    objects.back() = helpers.bytes;
    merged = {MergeObjects(objects), helpers.stack_bytes};
  }
  return merged;
}

// `sylvite test` gives all its models one name, and the pool is a tenth of a small one's time.
std::string PoolFor(const LibrarySource& source) {
  thread_local std::map<std::tuple<std::string, System, std::string>, std::string> pools;
  std::string& pool =
      pools[{std::string(Last(source).target.name), source.system, source.signature.name}];
  if (pool.empty()) pool = CompilePool(source);
  return pool;
}

}  // namespace

MachineCode CompileEntry(const LibrarySource& source, CodeFormat format,
                         int64_t kernel_stack_bytes) {
  llvm::LLVMContext context;
  const auto module = ParseBitcode(source.runtime_bitcode, context);
  Internalize(*module);
  Expose(*module, "SylviteCopy", "memcpy", llvm::GlobalValue::HiddenVisibility);
  Expose(*module, "SylviteMove", "memmove", llvm::GlobalValue::HiddenVisibility);
  Expose(*module, "SylviteFill", "memset", llvm::GlobalValue::HiddenVisibility);
  for (llvm::Function& function : *module) {
    if (function.hasHiddenVisibility()) function.addFnAttr(kHelperAttribute);
  }
  const Signature signature = LayOut(source.signature, FieldSizesOf(*module));
  std::vector<TargetEntry> entries;
  for (const auto& [graph, plan, target] : source.variants) {
    entries.push_back({&target, EmitEntry(*module, graph, plan, signature)});
  }
  EmitExports(*module, signature, TargetNames(source), entries);
  if (HasFarWeights(source)) PutWeightsFar(*module, ArchitectureOf(source).far_weights_section);
  return Finish(*module, source, format, std::max(kernel_stack_bytes, kForeignStackBytes));
}

std::string Library::Archive() const {
  std::vector<ArchiveMember> members = {{name + ".o", object}};
  if (!pool_object.empty()) members.push_back({name + "_pool.o", pool_object});
  return MakeArchive(members);
}

Library BuildLibrary(const LibrarySource& source, const std::vector<MachineCode>& kernels) {
  const MemoryPlan& weights = Last(source).plan;
  const bool is_far = HasFarWeights(source);
  if (const int64_t most = is_far ? kMostFarBytes : kMostNearBytes; weights.weight_bytes > most) {
    throw UserError("the weights take {} bytes, but a library for {} can hold at most {}",
                    weights.weight_bytes, TargetNames(source), most);
  }
  int64_t deepest_kernel = 0;
  for (const MachineCode& kernel : kernels) {
    deepest_kernel = std::max(deepest_kernel, kernel.stack_bytes);
  }
  const MachineCode entry = CompileEntry(source, CodeFormat::kObject, deepest_kernel);
  std::vector<std::string_view> objects = {entry.bytes};
  for (const MachineCode& kernel : kernels) objects.push_back(kernel.bytes);

  Library library;
  const MachineCode merged = MergeWithHelpers(source, objects);
  std::string& object = library.object = SealObject(merged.bytes, ArchitectureOf(source));
  library.code_bytes = LoadedBytes(object);
  library.stack_bytes =
      RoundUp(entry.stack_bytes + merged.stack_bytes + kRealignmentBytes, kStackAlignment)
          .constant()
          .value();
  AttachWeights(object, is_far ? ArchitectureOf(source).far_weights_section : kWeightsSection,
                weights);
  library.name = source.signature.name;
  if (!source.pool_bitcode.empty()) library.pool_object = PoolFor(source);
  const bool uses_arena = std::ranges::any_of(
      source.variants, [](const Variant& variant) { return variant.plan.uses_arena(); });
  library.header =
      MakeHeader(source.signature, {TargetNames(source), WorstCase(source), uses_arena,
                                    library.stack_bytes, !library.pool_object.empty()});
  return library;
}

}  // namespace sylvite
