#include <llvm/Support/CommandLine.h>

#include "targets/llvm/repairs/repairs.h"

namespace sylvite {

void SetLlvmOption(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option->getNumOccurrences() == 0) option->addOccurrence(0, name, value);
}

}  // namespace sylvite
