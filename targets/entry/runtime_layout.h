#pragma once

// The sizes and offsets of the runtime's types on the target, which need not be the host's.

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "targets/library/signature.h"

namespace sylvite {

// The constant of that name in runtime/layout.cc. `module` holds the target's runtime.
inline int64_t RuntimeConstant(const llvm::Module& module, const char* name) {
  return llvm::cast<llvm::ConstantInt>(module.getNamedGlobal(name)->getInitializer())
      ->getSExtValue();
}

inline FieldSizes FieldSizesOf(const llvm::Module& module) {
  const llvm::DataLayout& layout = module.getDataLayout();
  return {layout.getPointerSize(), RuntimeConstant(module, "kSylviteTensorBytes"),
          static_cast<int64_t>(layout.getABIIntegerTypeAlignment(64).value())};
}

}  // namespace sylvite
