#pragma once

// What the entry function is written with.

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ir/dim.h"
#include "llvm/IR/IRBuilder.h"
#include "runtime/sylvite.h"
#include "targets/signature.h"

namespace sylvite {

// A zero-terminated copy of `text` in the module. Equal texts share one.
llvm::Constant* StringConstant(llvm::Module& module, const std::string& text);

// Writes straight-line code that can fail with a status. LLVM is slow on long functions and
// spills freely in them, so the code is cut into short ones, the steps. All that passes between
// them is a frame of words: the kernels' argument array, then each Dim that has been computed.
class Steps {
 public:
  Steps(llvm::Module& module, const Signature& signature, int64_t argument_words);

  // May begin a new step, so no llvm::Value from before this can be used after it.
  void AllowBreak();
  // A SylviteBody (runtime/call.h) that runs all that has been written so far.
  llvm::Function* MakeBody(const std::string& name);

  llvm::IRBuilder<>& builder() { return builder_; }
  llvm::Value* context() const { return step_->getArg(0); }
  llvm::Value* inputs() const { return step_->getArg(1); }
  llvm::Value* outputs() const { return step_->getArg(2); }
  llvm::Value* FrameWord(int64_t index);
  llvm::Value* At(llvm::Value* base, int64_t offset);
  llvm::Value* LoadPointer(llvm::Value* base, int64_t offset);
  llvm::Value* Text(const std::string& text) { return StringConstant(module_, text); }

  // An i64, computed on first use. An overflow fails as a bad argument.
  llvm::Value* Get(const Dim& dim);
  void DefineSymbol(const Dim& symbol, llvm::Value* value);

  llvm::Value* CallRuntime(std::string_view name, llvm::ArrayRef<llvm::Value*> arguments);
  // Returns the status unless it is OK.
  void Propagate(llvm::Value* status);
  void Require(llvm::Value* condition, sylvite_status status, const std::string& node,
               const std::string& message);

 private:
  struct AtomOrder {
    bool operator()(const Dim::Atom& a, const Dim::Atom& b) const;
  };

  void BeginStep();
  void ContinueIf(llvm::Value* condition, llvm::BasicBlock* otherwise);
  int64_t Keep(llvm::Value* value);
  llvm::Value* Recall(int64_t word);
  llvm::Value* GetAtom(const Dim::Atom& atom);
  llvm::Value* Checked(llvm::Intrinsic::ID operation, llvm::Value* a, llvm::Value* b);
  llvm::Value* FloorDivide(llvm::Value* a, llvm::Value* b);

  llvm::Module& module_;
  const Signature& signature_;
  llvm::IRBuilder<> builder_;
  std::vector<llvm::Function*> finished_;
  llvm::Function* step_ = nullptr;
  llvm::BasicBlock* on_overflow_ = nullptr;  // Of this step, once it needs one.

  int64_t frame_words_;
  std::map<Dim, int64_t, DimOrder> dim_words_;
  std::map<Dim::Atom, int64_t, AtomOrder> atom_words_;
};

}  // namespace sylvite
