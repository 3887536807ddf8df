#include <llvm/Support/CommandLine.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

// Each kernel compiles in a process of its own, so this reaches no other.
void KeepOrder(llvm::Function& /*kernel*/, const Isa& /*isa*/) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup("enable-misched");
  if (option->getNumOccurrences() == 0) option->addOccurrence(0, option->ArgStr, "false");
}

}  // namespace sylvite
