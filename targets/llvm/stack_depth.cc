#include "targets/llvm/stack_depth.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "support/error.h"

namespace sylvite {
namespace {

class Depths {
 public:
  Depths(const llvm::Module& module, const FrameSizes& frames, int64_t outside_bytes)
      : frames_(frames), outside_bytes_(outside_bytes) {
    // What the module exports is called through a pointer only from outside.
    for (const llvm::Function& function : module) {
      if (function.hasAddressTaken() && (function.hasLocalLinkage() || function.isDeclaration())) {
        pointed_at_.push_back(&function);
      }
    }
  }

  int64_t Of(const llvm::Function& function) {
    if (function.isDeclaration()) return function.isIntrinsic() ? 0 : outside_bytes_;
    if (const auto [known, is_new] = depths_.try_emplace(&function); !is_new) {
      if (!known->second) throw InternalError("{} may call itself", function.getName().str());
      return *known->second;
    }
    int64_t deepest = 0;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      // One that is passed on, as a task is to a parallel_for, counts as called from here.
      for (const llvm::Value* operand : instruction.operand_values()) {
        if (const auto* named = llvm::dyn_cast<llvm::Function>(operand)) {
          deepest = std::max(deepest, Of(*named));
        }
      }
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr || !call->isIndirectCall()) continue;
      for (const llvm::Function* callee : pointed_at_) {
        if (callee->getFunctionType() == call->getFunctionType()) {
          deepest = std::max(deepest, Of(*callee));
        }
      }
    }
    return depths_[&function].emplace(frames_.at(&function) + deepest);
  }

 private:
  const FrameSizes& frames_;
  int64_t outside_bytes_;
  std::vector<const llvm::Function*> pointed_at_;
  std::unordered_map<const llvm::Function*, std::optional<int64_t>> depths_;  // Empty while open.
};

}  // namespace

int64_t StackDepth(const llvm::Module& module, const FrameSizes& frames, int64_t outside_bytes) {
  Depths depths(module, frames, outside_bytes);
  int64_t deepest = 0, deepest_helper = 0;
  for (const llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    deepest = std::max(deepest, depths.Of(function));
    if (function.hasFnAttribute(kHelperAttribute))
      deepest_helper = std::max(deepest_helper, depths.Of(function));
  }
  return deepest + deepest_helper;
}

}  // namespace sylvite
