#pragma once

// What the entry function is written with.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/dim.h"
#include "llvm/IR/IRBuilder.h"
#include "runtime/sylvite.h"
#include "targets/entry/runtime_layout.h"
#include "targets/library/signature.h"

namespace sylvite {

// A zero-terminated copy of `text` in the module. Equal texts share one.
llvm::Constant* StringConstant(llvm::Module& module, const std::string& text);

// Writes code that can fail with a status. LLVM is slow on long functions and spills freely in
// them, so the code is cut into short ones, the segments. All that passes between them is a frame
// of words: the kernels' argument array, then variables and each Dim that has been computed.
class EntryWriter {
 public:
  using Callback = std::function<void()>;

  EntryWriter(llvm::Module& module, const Signature& signature, int64_t argument_words);

  // May begin a new segment, so no llvm::Value from before this can be used after it.
  void AllowBreak();
  // A SylviteBody (runtime/call.h) that runs all that has been written so far.
  llvm::Function* MakeBody(const std::string& name);

  // Has a call that fails from now on restore what this record of SylviteScatterUndoably holds.
  void UndoOnFailure(llvm::Value* record);

  llvm::IRBuilder<>& builder() { return builder_; }
  llvm::Value* context() const { return segment_->getArg(0); }
  llvm::Value* inputs() const { return segment_->getArg(1); }
  llvm::Value* outputs() const { return segment_->getArg(2); }
  llvm::Value* FrameWord(int64_t index);
  llvm::Value* At(llvm::Value* base, int64_t offset);
  // The offset of that name in runtime/layout.cc.
  int64_t OffsetOf(const char* member) const { return RuntimeConstant(module_, member); }
  llvm::Value* LoadPointer(llvm::Value* base, int64_t offset);
  llvm::Value* Text(const std::string& text) { return StringConstant(module_, text); }

  // Variables: the index of the first of `count` new words.
  int64_t NewWords(int64_t count = 1);
  void Store(int64_t word, llvm::Value* value) { builder_.CreateStore(value, FrameWord(word)); }
  llvm::Value* Recall(int64_t word);

  // An i64, computed on first use. An overflow fails as a bad argument.
  llvm::Value* Get(const Dim& dim);
  void DefineSymbol(const Dim& symbol, llvm::Value* value);
  // The symbol is what the word holds, which must not change while the symbol is in use.
  void BindSymbol(const Dim& symbol, int64_t word);
  bool IsInScope(const Dim::Atom& symbol) const;
  // Checks that a count of elements suits kernels, which index with 32 bits.
  void CheckCount(const Dim& count, const std::string& node);

  // What `write` defines, computes and checks is forgotten after it, as it is for those below.
  void Scope(const Callback& write);
  // Each of these functions has segments of its own, so it can use no llvm::Value from outside.
  void Branch(llvm::Value* condition, const Callback& if_true, const Callback& if_false);
  // `condition` is written in this segment, and must not compute a Dim.
  void While(const std::function<llvm::Value*()>& condition, const Callback& body);

  // Has the threads share the trips. Each works on its own copy of the frame, in which two words
  // hold the trip and the thread's part of the scratch.
  struct SharedTrips {
    int64_t count, trip_word, scratch_word;
    llvm::Value *scratch, *scratch_bytes;
  };
  void ParallelFor(const SharedTrips& trips, const Callback& body);

  llvm::Value* CallRuntime(std::string_view name, llvm::ArrayRef<llvm::Value*> arguments);
  // Returns the status unless it is OK.
  void Propagate(llvm::Value* status);
  void Require(llvm::Value* condition, sylvite_status status, const std::string& node,
               const std::string& message);
  // `what` names the value in the message.
  void RequireWithin(llvm::Value* value, Interval range, sylvite_status status,
                     const std::string& node, std::string_view what);

 private:
  struct AtomOrder {
    bool operator()(const Dim::Atom& a, const Dim::Atom& b) const;
  };

  using Functions = std::vector<llvm::Function*>;

  // What the frame is sure to hold at the point being written, and what is sure to be checked.
  struct Known {
    std::map<Dim, int64_t, DimOrder> dim_words;
    std::map<Dim::Atom, int64_t, AtomOrder> atom_words;
    std::set<Dim, DimOrder> counts;
  };

  void BeginSegment();
  Functions Outline(const Callback& write);
  llvm::BasicBlock* CallSegments(const Functions& segments, llvm::BasicBlock* next);
  llvm::BasicBlock* EndBlock();
  void ContinueIf(llvm::Value* condition, llvm::BasicBlock* otherwise);
  int64_t Keep(llvm::Value* value);
  llvm::Value* GetAtom(const Dim::Atom& atom);
  llvm::Value* Checked(llvm::Intrinsic::ID operation, llvm::Value* a, llvm::Value* b);
  llvm::Value* FloorDivide(llvm::Value* a, llvm::Value* b);

  llvm::Module& module_;
  const Signature& signature_;
  llvm::IRBuilder<> builder_;
  Functions finished_;
  llvm::Function* segment_ = nullptr;
  llvm::BasicBlock* on_overflow_ = nullptr;  // Of this segment, once it needs one.

  int64_t frame_words_;
  std::optional<int64_t> last_record_word_;
  Known known_;
};

}  // namespace sylvite
