#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Support/CommandLine.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {
namespace {

// This holds for the whole process, but each kernel compiles in one of its own. Halide resets the
// options when it first runs, so they cannot be set beforehand.
void SetOption(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option->getNumOccurrences() == 0) option->addOccurrence(0, name, value);
}

}  // namespace

void KeepLoadsApart(llvm::Function& /*kernel*/, const Isa& /*isa*/) {
  SetOption("arm-load-store-opt", "false");
}

void KeepOrder(llvm::Function& /*kernel*/, const Isa& /*isa*/) {
  SetOption("enable-misched", "false");
  SetOption("pre-RA-sched", "source");
}

void KeepScalarsInOrder(llvm::Function& kernel, const Isa& isa) {
  const auto fuses = [](const llvm::Instruction& instruction) {
    const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::fma;
  };
  if (isa.vector_bytes == 0 && llvm::none_of(llvm::instructions(kernel), fuses))
    KeepOrder(kernel, isa);
}

}  // namespace sylvite
