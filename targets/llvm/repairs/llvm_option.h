#pragma once

#include "llvm/Support/CommandLine.h"

namespace sylvite {

// Halide resets LLVM's options when it first runs, so they cannot be set once and for all.
inline void SetLlvmOption(llvm::StringRef name, llvm::StringRef value) {
  llvm::cl::Option* option = llvm::cl::getRegisteredOptions().lookup(name);
  if (option->getNumOccurrences() == 0) option->addOccurrence(0, name, value);
}

}  // namespace sylvite
