#include "targets/library.h"

#include <algorithm>
#include <map>
#include <memory>

#include "ir/error.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/Module.h"
#include "targets/entry.h"
#include "targets/exports.h"
#include "targets/header.h"
#include "targets/link.h"

namespace sylvite {
namespace {

// Code reaches its data with 32-bit offsets, and the rest of the program needs room too.
constexpr int64_t kMostNearBytes = 2'000'000'000;
// x86-64 alone has sections that linkers keep out of that range, and code reaches with 64 bits.
constexpr std::string_view kFarWeightsSection = ".lrodata.sylvite_weights";
// An archive gives a member's size in ten digits.
constexpr int64_t kMostFarBytes = 9'900'000'000;

// For libc's getauxval, the one function that we call and do not compile.
constexpr int64_t kForeignStackBytes = 64;

// A kernel may round the stack pointer down, to align its vectors.
constexpr int64_t kRealignmentBytes = 64;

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

MachineCode Finish(llvm::Module& module, const Target& target, CodeFormat format) {
  Retarget(module, target, FeatureLevel::kBaseline);
  Optimize(module, target, "globaldce");
  return EmitCode(module, target, format);
}

bool HasFarWeights(const LibrarySource& source) {
  return source.target.arch == Arch::kX86_64 && source.plan.weight_bytes > kMostNearBytes;
}

void PutWeightsFar(llvm::Module& module) {
  for (llvm::GlobalVariable& global : module.globals()) {
    if (std::string_view(global.getSection()) != kWeightsSection) continue;
    global.setSection(kFarWeightsSection);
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
  return SealObject(Finish(*module, source.target, CodeFormat::kObject).bytes);
}

// `sylvite test` gives all its models one name, and the pool is a tenth of a small one's time.
std::string PoolFor(const LibrarySource& source) {
  thread_local std::map<std::pair<std::string, std::string>, std::string> pools;
  std::string& pool = pools[{std::string(source.target.name), source.signature.name}];
  if (pool.empty()) pool = CompilePool(source);
  return pool;
}

}  // namespace

MachineCode CompileEntry(const LibrarySource& source, CodeFormat format) {
  llvm::LLVMContext context;
  const auto module = ParseBitcode(source.runtime_bitcode, context);
  Internalize(*module);
  Expose(*module, "SylviteCopy", "memcpy", llvm::GlobalValue::HiddenVisibility);
  Expose(*module, "SylviteMove", "memmove", llvm::GlobalValue::HiddenVisibility);
  Expose(*module, "SylviteFill", "memset", llvm::GlobalValue::HiddenVisibility);
  const EntryFunctions entry = EmitEntry(*module, source.graph, source.plan, source.signature);
  EmitExports(*module, source.signature, source.target, entry);
  if (HasFarWeights(source)) PutWeightsFar(*module);
  return Finish(*module, source.target, format);
}

Library BuildLibrary(const LibrarySource& source, const std::vector<MachineCode>& kernels) {
  const bool is_far = HasFarWeights(source);
  if (const int64_t most = is_far ? kMostFarBytes : kMostNearBytes;
      source.plan.weight_bytes > most) {
    throw UserError("the weights take {} bytes, but a library for {} can hold at most {}",
                    source.plan.weight_bytes, source.target.name, most);
  }
  const MachineCode entry = CompileEntry(source, CodeFormat::kObject);
  std::vector<std::string_view> objects = {entry.bytes};
  int64_t deepest_kernel = kForeignStackBytes;
  for (const MachineCode& kernel : kernels) {
    objects.push_back(kernel.bytes);
    deepest_kernel = std::max(deepest_kernel, kernel.stack_bytes);
  }

  Library library;
  std::string object = SealObject(MergeObjects(objects));
  library.code_bytes = LoadedBytes(object);
  library.stack_bytes = entry.stack_bytes + deepest_kernel + kRealignmentBytes;
  AttachWeights(object, is_far ? kFarWeightsSection : kWeightsSection, source.plan);
  const std::string& name = source.signature.name;
  library.archive = MakeArchive({{name + ".o", object}, {name + "_pool.o", PoolFor(source)}});
  library.header = MakeHeader(source.signature, source.target, source.plan, library.stack_bytes);
  return library;
}

}  // namespace sylvite
