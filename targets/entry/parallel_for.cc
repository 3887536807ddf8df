#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "llvm/IR/Module.h"
#include "runtime/sylvite.h"
#include "targets/entry/writer.h"

namespace sylvite {
namespace {

// The `buffers` of the kernel that runs the trips.
enum Passed : uint8_t { kContext, kInputs, kOutputs, kFrame, kPassedCount };

}  // namespace

// The trips are launched as a kernel is, and its one argument is the status that they leave.
void EntryWriter::ParallelFor(const SharedTrips& trips, const Callback& body) {
  const int64_t passed_word = NewWords(kPassedCount), status_word = NewWords();
  const Functions segments = Outline(body);

  llvm::LLVMContext& types = module_.getContext();
  llvm::Type *pointer = builder_.getPtrTy(), *i32 = builder_.getInt32Ty();
  llvm::Type* i64 = builder_.getInt64Ty();
  auto* kernel = llvm::Function::Create(
      llvm::FunctionType::get(builder_.getVoidTy(), {pointer, pointer, pointer, i32, i32}, false),
      llvm::Function::InternalLinkage, "trips", module_);
  kernel->setDoesNotThrow();
  const auto new_block = [&] { return llvm::BasicBlock::Create(types, "", kernel); };
  llvm::IRBuilder<> code(new_block());
  std::vector<llvm::Value*> passed;
  for (int i = 0; i < kPassedCount; ++i)
    passed.push_back(
        code.CreateLoad(pointer, code.CreateConstGEP1_64(pointer, kernel->getArg(0), i)));
  llvm::Value* frame = code.CreateAlloca(i64, code.getInt64(frame_words_));
  code.CreateMemCpy(frame, llvm::Align(8), std::exchange(passed[kFrame], frame), llvm::Align(8),
                    frame_words_ * sizeof(int64_t));
  code.CreateStore(kernel->getArg(2), code.CreateConstGEP1_64(i64, frame, trips.scratch_word));
  const auto start_of = [&](llvm::Value* task) {
    return code.CreateUDiv(code.CreateMul(code.CreateZExt(task, i64), code.getInt64(trips.count)),
                           code.CreateZExt(kernel->getArg(4), i64));
  };
  llvm::Value* trip = code.CreateConstGEP1_64(i64, frame, trips.trip_word);
  code.CreateStore(start_of(kernel->getArg(3)), trip);
  llvm::Value* end = start_of(code.CreateAdd(kernel->getArg(3), code.getInt32(1)));

  llvm::BasicBlock *test = new_block(), *next = new_block(), *done = new_block();
  code.CreateBr(test);
  code.SetInsertPoint(test);
  code.CreateCondBr(code.CreateICmpSLT(code.CreateLoad(i64, trip), end), next, done);
  code.SetInsertPoint(next);
  for (llvm::Function* segment : segments) {
    llvm::Value* status = code.CreateCall(segment, passed);
    llvm::BasicBlock *failed = new_block(), *went_well = new_block();
    code.CreateCondBr(code.CreateIsNull(status), went_well, failed);
    code.SetInsertPoint(failed);
    code.CreateStore(status, kernel->getArg(1))->setAtomic(llvm::AtomicOrdering::Monotonic);
    code.CreateBr(done);
    code.SetInsertPoint(went_well);
  }
  code.CreateStore(code.CreateAdd(code.CreateLoad(i64, trip), code.getInt64(1)), trip);
  code.CreateBr(test);
  llvm::IRBuilder<>(done).CreateRetVoid();

  const std::array<llvm::Value*, kPassedCount> own = {context(), inputs(), outputs(), FrameWord(0)};
  for (int i = 0; i < kPassedCount; ++i)
    builder_.CreateStore(own[i], builder_.CreateConstGEP1_64(pointer, FrameWord(passed_word), i));
  Store(status_word, builder_.getInt32(SYLVITE_OK));
  Propagate(CallRuntime("SylviteLaunch",
                        {context(), kernel, FrameWord(passed_word), FrameWord(status_word),
                         trips.scratch, trips.scratch_bytes, builder_.getInt64(trips.count)}));
  Propagate(builder_.CreateLoad(i32, FrameWord(status_word)));
}

}  // namespace sylvite
