#pragma once

#include <string>
#include <vector>

#include "ir/memory/plan_memory.h"
#include "targets/entry/writer.h"

namespace sylvite {

// Writes the code that carries out a memory plan.
class MemoryCode {
 public:
  MemoryCode(llvm::Module& module, EntryWriter& writer, const MemoryPlan& plan,
             const Signature& signature);

  // Fails unless the workspace holds all that is planned.
  void ReserveWorkspace();
  void OpenArena();

  llvm::Value* Address(const Value* value) { return Address(plan_.places.at(value)); }
  // Computes beforehand what Address will need, so that a loop does not.
  void Locate(const Value* value) { writer_.Get(plan_.places.at(value).offset); }

  // Gives a node's results memory to be written in.
  void MakeRoom(const Node& node);
  // The whole of a Reserve, once its capacity is defined.
  void Widen(const Reserve& reserve, const Node& node);
  // Releases what is not needed after the node.
  void Finish(const Node& node);

  llvm::Value* TakeScratch(const Call& call, const Node& node);
  void ReturnScratch(llvm::Value* scratch, const Node& node);

  bool IsParallel(const Node& loop) const { return plan_.parallel_loops.contains(&loop); }
  // Whether the code that is being written is a trip of such a loop, which one thread runs alone.
  bool is_in_trip() const { return trip_ != nullptr; }
  // Writes such a loop, with `trip` as the word that counts its trips.
  void ShareTrips(const Node& loop, int64_t trip, const EntryWriter::Callback& body);

  void EnterLoop(const Node& loop) { Cross(plan_.loop_entries.at(&loop), loop.origin); }
  void LeaveRegion(const Region& region, const Node& owner) {
    Cross(plan_.region_exits.at(&region), owner.origin);
  }

  // Gives the caller a result and its shape.
  void Deliver(const Value* result, size_t port);

 private:
  llvm::Value* Address(const Place& place);
  llvm::Value* InWorkspace(const Dim& offset);
  llvm::Value* InScratch(const Dim& offset);
  llvm::Value* InState(const TensorField& field);
  llvm::Value* ArenaAddress() { return writer_.FrameWord(arena_word_); }
  int64_t HandleWord(size_t handle) const { return first_handle_ + static_cast<int64_t>(handle); }

  // Calls one of the arena's functions that give a block, and fails if it gives none.
  llvm::Value* Allocate(std::string_view function, std::vector<llvm::Value*> arguments,
                        const std::string& origin);
  void Release(const std::vector<size_t>& handles);
  void Copy(llvm::Value* to, llvm::Value* from, const Type& type);
  void Cross(const Edge& edge, const std::string& origin);
  void PlaceOutput(const TensorField& field, llvm::Value* view, const Type& type);
  void RequireDeclared(const Dim& actual, const Dim& declared, const TensorField& field);

  EntryWriter& writer_;
  llvm::IRBuilder<>& builder_;
  const MemoryPlan& plan_;
  const Signature& signature_;
  llvm::GlobalVariable* weights_;
  int64_t arena_word_;
  int64_t first_handle_;
  const Demand* trip_ = nullptr;
  int64_t scratch_word_ = 0;
};

}  // namespace sylvite
