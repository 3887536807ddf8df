#include "targets/entry/writer.h"

#include <algorithm>
#include <format>
#include <tuple>
#include <utility>

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MD5.h"
#include "support/error.h"

namespace sylvite {
namespace {

constexpr unsigned kInstructionsPerSegment = 1000;

llvm::Function* MakeFunction(llvm::Module& module, const std::string& name, int pointers) {
  llvm::IRBuilder<> types(module.getContext());
  const std::vector<llvm::Type*> parameters(pointers, types.getPtrTy());
  auto* function =
      llvm::Function::Create(llvm::FunctionType::get(types.getInt32Ty(), parameters, false),
                             llvm::Function::InternalLinkage, name, module);
  function->setDoesNotThrow();
  return function;
}

}  // namespace

llvm::Constant* StringConstant(llvm::Module& module, const std::string& text) {
  const std::string name =
      "text." + llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest().str().str();
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return known;
  return llvm::IRBuilder<>(module.getContext()).CreateGlobalString(text, name, 0, &module);
}

bool EntryWriter::AtomOrder::operator()(const Dim::Atom& a, const Dim::Atom& b) const {
  if (a.kind != b.kind || a.name != b.name)
    return std::tie(a.kind, a.name) < std::tie(b.kind, b.name);
  return a.lhs != b.lhs ? DimOrder()(a.lhs, b.lhs) : DimOrder()(a.rhs, b.rhs);
}

EntryWriter::EntryWriter(llvm::Module& module, const Signature& signature, int64_t argument_words)
    : module_(module),
      signature_(signature),
      builder_(module.getContext()),
      frame_words_(argument_words) {
  BeginSegment();
}

// A segment always ends in success, and code is written just before that.
void EntryWriter::BeginSegment() {
  if (segment_ != nullptr) finished_.push_back(segment_);
  segment_ = MakeFunction(module_, "segment", 4);
  segment_->addFnAttr(llvm::Attribute::NoInline);
  on_overflow_ = nullptr;
  builder_.SetInsertPoint(llvm::BasicBlock::Create(module_.getContext(), "", segment_));
  builder_.SetInsertPoint(builder_.CreateRet(builder_.getInt32(SYLVITE_OK)));
}

void EntryWriter::AllowBreak() {
  if (segment_->getInstructionCount() > kInstructionsPerSegment) BeginSegment();
}

llvm::Function* EntryWriter::MakeBody(const std::string& name) {
  BeginSegment();
  llvm::LLVMContext& context = module_.getContext();
  llvm::Function* body = MakeFunction(module_, name, 3);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(context, "", body));
  llvm::Value* frame = builder.CreateAlloca(builder.getInt64Ty(), builder.getInt64(frame_words_));
  auto* exit = llvm::BasicBlock::Create(context, "", body);
  llvm::PHINode* result = llvm::IRBuilder<>(exit).CreatePHI(builder.getInt32Ty(), 0);
  llvm::IRBuilder<> last(exit);
  if (last_record_word_) {
    llvm::Value* word = builder.CreateConstGEP1_64(builder.getInt64Ty(), frame, *last_record_word_);
    builder.CreateStore(builder.getInt64(0), word);
    llvm::Value* record = last.CreateLoad(last.getInt64Ty(), word);
    last.CreateCall(module_.getFunction("SylviteUndoScatters"),
                    {last.CreateSelect(last.CreateIsNull(result), last.getInt64(0), record)});
  }
  last.CreateRet(result);

  for (llvm::Function* segment : finished_) {
    llvm::Value* status =
        builder.CreateCall(segment, {body->getArg(0), body->getArg(1), body->getArg(2), frame});
    result->addIncoming(status, builder.GetInsertBlock());
    if (segment == finished_.back()) break;
    auto* next = llvm::BasicBlock::Create(context, "", body, exit);
    builder.CreateCondBr(builder.CreateIsNull(status), next, exit);
    builder.SetInsertPoint(next);
  }
  builder.CreateBr(exit);
  return body;
}

void EntryWriter::UndoOnFailure(llvm::Value* record) {
  if (!last_record_word_) last_record_word_ = NewWords();
  builder_.CreateStore(Recall(*last_record_word_), record);
  Store(*last_record_word_, builder_.CreatePtrToInt(record, builder_.getInt64Ty()));
}

llvm::Value* EntryWriter::FrameWord(int64_t index) {
  return At(segment_->getArg(3), index * static_cast<int64_t>(sizeof(int64_t)));
}

llvm::Value* EntryWriter::At(llvm::Value* base, int64_t offset) {
  return offset == 0 ? base : builder_.CreatePtrAdd(base, builder_.getInt64(offset));
}

llvm::Value* EntryWriter::LoadPointer(llvm::Value* base, int64_t offset) {
  return builder_.CreateLoad(builder_.getPtrTy(), At(base, offset));
}

int64_t EntryWriter::NewWords(int64_t count) {
  return std::exchange(frame_words_, frame_words_ + count);
}

int64_t EntryWriter::Keep(llvm::Value* value) {
  const int64_t word = NewWords();
  Store(word, value);
  return word;
}

llvm::Value* EntryWriter::Recall(int64_t word) {
  return builder_.CreateLoad(builder_.getInt64Ty(), FrameWord(word));
}

llvm::Value* EntryWriter::Get(const Dim& dim) {
  if (const auto constant = dim.constant()) return builder_.getInt64(*constant);
  if (const auto known = known_.dim_words.find(dim); known != known_.dim_words.end()) {
    return Recall(known->second);
  }

  llvm::Value* sum = dim.offset() == 0 ? nullptr : builder_.getInt64(dim.offset());
  for (const Dim::Term& term : dim.terms()) {
    llvm::Value* product = term.coefficient == 1 ? nullptr : builder_.getInt64(term.coefficient);
    for (const auto& factor : term.factors) {
      product = Checked(llvm::Intrinsic::smul_with_overflow, product, GetAtom(*factor));
    }
    sum = Checked(llvm::Intrinsic::sadd_with_overflow, sum, product);
  }
  // A lone atom is in memory already.
  if (llvm::isa<llvm::ExtractValueInst>(sum)) known_.dim_words[dim] = Keep(sum);
  return sum;
}

llvm::Value* EntryWriter::GetAtom(const Dim::Atom& atom) {
  if (const auto known = known_.atom_words.find(atom); known != known_.atom_words.end()) {
    return Recall(known->second);
  }
  if (atom.kind == Dim::Atom::kSymbol) {
    const auto field = std::ranges::find(signature_.dimensions, atom.name, &Field::name);
    if (field == signature_.dimensions.end()) throw InternalError("{} is undefined", atom.name);
    return builder_.CreateLoad(builder_.getInt64Ty(), At(inputs(), field->offset));
  }

  llvm::Value* lhs = Get(atom.lhs);
  llvm::Value* rhs = Get(atom.rhs);
  const auto extremum =
      atom.kind == Dim::Atom::kMin ? llvm::Intrinsic::smin : llvm::Intrinsic::smax;
  llvm::Value* value = atom.kind == Dim::Atom::kFloorDiv
                           ? FloorDivide(lhs, rhs)
                           : builder_.CreateBinaryIntrinsic(extremum, lhs, rhs);
  return Recall(known_.atom_words[atom] = Keep(value));
}

void EntryWriter::DefineSymbol(const Dim& symbol, llvm::Value* value) {
  if (symbol.symbol() != nullptr) known_.atom_words[*symbol.symbol()] = Keep(value);
}

void EntryWriter::BindSymbol(const Dim& symbol, int64_t word) {
  known_.atom_words[*symbol.symbol()] = word;
}

bool EntryWriter::IsInScope(const Dim::Atom& symbol) const {
  const auto& given = signature_.dimensions;
  return known_.atom_words.contains(symbol) ||
         std::ranges::find(given, symbol.name, &Field::name) != given.end();
}

void EntryWriter::CheckCount(const Dim& count, const std::string& node) {
  const Interval range = count.range();
  if ((range.min >= 0 && range.max <= kMaxDim) || !known_.counts.insert(count).second) return;
  Require(builder_.CreateICmpULE(Get(count), builder_.getInt64(kMaxDim)), SYLVITE_BAD_ARGUMENT,
          node, std::format("a tensor would have more than {} elements", kMaxDim));
}

void EntryWriter::Scope(const Callback& write) {
  Known outer = known_;
  write();
  known_ = std::move(outer);
}

EntryWriter::Functions EntryWriter::Outline(const Callback& write) {
  const llvm::IRBuilderBase::InsertPointGuard resume(builder_);
  Functions outer_finished = std::exchange(finished_, {});
  llvm::Function* outer_segment = std::exchange(segment_, nullptr);
  llvm::BasicBlock* outer_on_overflow = on_overflow_;
  BeginSegment();
  Scope(write);
  finished_.push_back(std::exchange(segment_, outer_segment));
  on_overflow_ = outer_on_overflow;
  return std::exchange(finished_, std::move(outer_finished));
}

// A block that runs the segments and then goes to `next`.
llvm::BasicBlock* EntryWriter::CallSegments(const Functions& segments, llvm::BasicBlock* next) {
  const llvm::IRBuilderBase::InsertPointGuard resume(builder_);
  auto* block = llvm::BasicBlock::Create(module_.getContext(), "", segment_, next);
  builder_.SetInsertPoint(block);
  builder_.SetInsertPoint(builder_.CreateBr(next));
  for (llvm::Function* segment : segments) {
    Propagate(builder_.CreateCall(segment, {context(), inputs(), outputs(), FrameWord(0)}));
  }
  return block;
}

// Goes on in a new block, and returns the old one, which lacks a terminator.
llvm::BasicBlock* EntryWriter::EndBlock() {
  llvm::BasicBlock* before = builder_.GetInsertBlock();
  llvm::BasicBlock* after = before->splitBasicBlock(builder_.GetInsertPoint());
  before->getTerminator()->eraseFromParent();
  builder_.SetInsertPoint(after->getTerminator());
  return before;
}

void EntryWriter::Branch(llvm::Value* condition, const Callback& if_true,
                         const Callback& if_false) {
  llvm::BasicBlock* before = EndBlock();
  llvm::BasicBlock* after = builder_.GetInsertBlock();
  llvm::BasicBlock* first = CallSegments(Outline(if_true), after);
  llvm::BasicBlock* second = CallSegments(Outline(if_false), after);
  llvm::IRBuilder<>(before).CreateCondBr(condition, first, second);
}

void EntryWriter::While(const std::function<llvm::Value*()>& condition, const Callback& body) {
  llvm::BasicBlock* before = EndBlock();
  llvm::BasicBlock* header = builder_.GetInsertBlock();
  llvm::IRBuilder<>(before).CreateBr(header);
  llvm::Value* go_on = condition();
  llvm::BasicBlock* test = EndBlock();
  llvm::BasicBlock* trip = CallSegments(Outline(body), header);
  llvm::IRBuilder<>(test).CreateCondBr(go_on, trip, builder_.GetInsertBlock());
}

// A null `a` is the operation's identity.
llvm::Value* EntryWriter::Checked(llvm::Intrinsic::ID operation, llvm::Value* a, llvm::Value* b) {
  if (a == nullptr) return b;
  if (on_overflow_ == nullptr) {
    const llvm::IRBuilderBase::InsertPointGuard resume(builder_);
    on_overflow_ = llvm::BasicBlock::Create(module_.getContext(), "", segment_);
    builder_.SetInsertPoint(on_overflow_);
    builder_.CreateRet(CallRuntime("SylviteFail", {context(), Get(SYLVITE_BAD_ARGUMENT), Text(""),
                                                   Text("a size overflows 64 bits")}));
  }
  llvm::Value* pair = builder_.CreateBinaryIntrinsic(operation, a, b);
  ContinueIf(builder_.CreateNot(builder_.CreateExtractValue(pair, 1)), on_overflow_);
  return builder_.CreateExtractValue(pair, 0);
}

llvm::Value* EntryWriter::FloorDivide(llvm::Value* a, llvm::Value* b) {
  llvm::Value* zero = builder_.getInt64(0);
  llvm::Value* one = builder_.getInt64(1);
  // Dividing by 0 or -1 can trap, and multiplying by them gives the same.
  llvm::Value* is_special = builder_.CreateICmpULE(builder_.CreateAdd(b, one), one);
  if (is_special != builder_.getFalse()) {
    a = Checked(llvm::Intrinsic::smul_with_overflow, a, builder_.CreateSelect(is_special, b, one));
    b = builder_.CreateSelect(is_special, one, b);
  }
  llvm::Value* remainder = builder_.CreateSRem(a, b);
  llvm::Value* inexact = builder_.CreateICmpNE(remainder, zero);
  llvm::Value* negative = builder_.CreateICmpSLT(builder_.CreateXor(remainder, b), zero);
  llvm::Value* excess = builder_.CreateZExt(builder_.CreateAnd(inexact, negative), a->getType());
  return builder_.CreateSub(builder_.CreateSDiv(a, b), excess);
}

llvm::Value* EntryWriter::CallRuntime(std::string_view name,
                                      llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::Function* function = module_.getFunction(name);
  if (function == nullptr) throw InternalError("the runtime has no {}", name);
  return builder_.CreateCall(function, arguments);
}

void EntryWriter::ContinueIf(llvm::Value* condition, llvm::BasicBlock* otherwise) {
  llvm::BasicBlock* before = EndBlock();
  llvm::IRBuilder<>(before).CreateCondBr(condition, builder_.GetInsertBlock(), otherwise);
}

void EntryWriter::Propagate(llvm::Value* status) {
  auto* failed = llvm::BasicBlock::Create(module_.getContext(), "", segment_);
  llvm::IRBuilder<>(failed).CreateRet(status);
  ContinueIf(builder_.CreateIsNull(status), failed);
}

void EntryWriter::Require(llvm::Value* condition, sylvite_status status, const std::string& node,
                          const std::string& message) {
  if (condition == builder_.getTrue()) return;
  auto* failed = llvm::BasicBlock::Create(module_.getContext(), "", segment_);
  ContinueIf(condition, failed);
  const llvm::IRBuilderBase::InsertPointGuard resume(builder_);
  builder_.SetInsertPoint(failed);
  builder_.CreateRet(
      CallRuntime("SylviteFail", {context(), Get(status), Text(node), Text(message)}));
}

void EntryWriter::RequireWithin(llvm::Value* value, Interval range, sylvite_status status,
                                const std::string& node, std::string_view what) {
  llvm::Value* above = builder_.CreateICmpSGE(value, builder_.getInt64(range.min));
  llvm::Value* below = builder_.CreateICmpSLE(value, builder_.getInt64(range.max));
  Require(builder_.CreateAnd(above, below), status, node,
          std::format("{} is outside {}..{}", what, range.min, range.max));
}

}  // namespace sylvite
