#include "targets/entry/region_code.h"

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "llvm/IR/Module.h"
#include "support/error.h"

namespace sylvite {
namespace {

sylvite_status StatusOf(Failure failure) {
  switch (failure) {
    case Failure::kBadArgument:
      return SYLVITE_BAD_ARGUMENT;
    case Failure::kBadIndex:
      return SYLVITE_BAD_INDEX;
    case Failure::kOverBound:
      return SYLVITE_OVER_BOUND;
    case Failure::kOverflow:
      return SYLVITE_OVERFLOW;
  }
  throw InternalError("unknown failure");
}

// The symbols that the shapes of some values define, each held in a word that is set as tensors
// arrive in those values.
class ArrivingExtents {
 public:
  ArrivingExtents(EntryWriter& writer, const std::vector<std::unique_ptr<Value>>& values)
      : writer_(writer) {
    for (size_t i = 0; i < values.size(); ++i) {
      for (int axis = 0; axis < values[i]->rank(); ++axis) {
        const Dim& extent = values[i]->shape()[axis];
        if (extent.symbol() == nullptr || writer.IsInScope(*extent.symbol())) continue;
        auto known = std::ranges::find(symbols_, extent, &Symbol::dim);
        if (known == symbols_.end())
          known = symbols_.insert(known, {extent, writer.NewWords(), {}});
        known->uses.emplace_back(i, axis);
      }
    }
  }

  // Checks the extents, lets `move` bring the tensors, and only then changes the symbols.
  void Arrive(const std::vector<Shape>& shapes, const std::string& origin,
              const EntryWriter::Callback& move) const {
    llvm::IRBuilder<>& builder = writer_.builder();
    std::vector<llvm::Value*> values;
    for (const Symbol& symbol : symbols_) {
      const Dim& extent = shapes[symbol.uses[0].first][symbol.uses[0].second];
      llvm::Value* value = values.emplace_back(writer_.Get(extent));
      RequireInRange(value, extent.range(), symbol.dim, origin);
      for (const auto& [i, axis] : symbol.uses) {
        if (shapes[i][axis] == extent) continue;
        writer_.Require(builder.CreateICmpEQ(writer_.Get(shapes[i][axis]), value),
                        SYLVITE_OVER_BOUND, origin, "two extents that must be equal differ");
      }
    }
    move();
    for (size_t i = 0; i < values.size(); ++i) writer_.Store(symbols_[i].word, values[i]);
  }

  void Bind() const {
    for (const Symbol& symbol : symbols_) writer_.BindSymbol(symbol.dim, symbol.word);
  }

 private:
  struct Symbol {
    Dim dim;
    int64_t word;
    std::vector<std::pair<size_t, int>> uses;  // Each value and axis.
  };

  void RequireInRange(llvm::Value* value, Interval possible, const Dim& symbol,
                      const std::string& origin) const {
    const Interval range = symbol.range();
    if (range.min <= possible.min && possible.max <= range.max) return;
    writer_.RequireWithin(value, range, SYLVITE_OVER_BOUND, origin, "an extent");
  }

  EntryWriter& writer_;
  std::vector<Symbol> symbols_;
};

std::vector<Shape> ShapesOf(std::span<const Value* const> values) {
  std::vector<Shape> shapes;
  for (const Value* value : values) shapes.push_back(value->shape());
  return shapes;
}

class NodeEmitter {
 public:
  NodeEmitter(llvm::Module& module, EntryWriter& writer, MemoryCode& memory)
      : module_(module), writer_(writer), builder_(writer.builder()), memory_(memory) {}

  void Emit(const Node& node) {
    writer_.AllowBreak();
    if (node.As<If>() != nullptr) {
      EmitIf(node);
    } else if (const auto* loop = node.As<Loop>()) {
      memory_.IsParallel(node) ? EmitParallelLoop(*loop, node) : EmitLoop(*loop, node);
    } else if (const auto* reserve = node.As<Reserve>()) {
      EmitReserve(*reserve, node);
    } else {
      memory_.MakeRoom(node);
      EmitPlain(node);
    }
    memory_.Finish(node);
  }

 private:
  void EmitPlain(const Node& node) {
    if (const auto* call = node.As<Call>()) {
      EmitCall(*call, node);
    } else if (const auto* routine = node.As<Routine>()) {
      llvm::Value* arguments = PassOperands(node, routine->arguments);
      writer_.CallRuntime(routine->name, {writer_.FrameWord(0), arguments});
      if (routine->name == kUndoableScatter)
        writer_.UndoOnFailure(memory_.Address(node.outputs[1].get()));
    } else if (const auto* from_dims = node.As<FromDims>()) {
      EmitFromDims(*from_dims, node);
    } else if (node.As<Seed>() != nullptr) {
      llvm::Value* seed = writer_.At(writer_.context(), writer_.OffsetOf("kSylviteSeedOffset"));
      builder_.CreateStore(builder_.CreateLoad(builder_.getInt64Ty(), seed),
                           memory_.Address(node.output()));
    } else if (const auto* to_dim = node.As<ToDim>()) {
      EmitToDim(*to_dim, node);
    } else if (const auto* check = node.As<Check>()) {
      EmitCheck(writer_, *check, node.origin);
    } else if (const auto* assertion = node.As<Assert>()) {
      writer_.Require(IsTrue(node.inputs[0]), StatusOf(assertion->failure), node.origin,
                      assertion->message);
    } else if (!node.As<Constant>() && !node.As<Reshape>() && !node.As<Uninitialized>()) {
      throw InternalError("a {} is left outside any kernel", NameOf(node.op));
    }
  }

  llvm::Value* IsTrue(const Value* value) {
    return builder_.CreateIsNotNull(
        builder_.CreateLoad(builder_.getInt8Ty(), memory_.Address(value)));
  }

  void EndIfStopped() {
    writer_.Propagate(writer_.CallRuntime("SylviteGoOn", {writer_.context()}));
  }

  void EmitIf(const Node& node) {
    const ArrivingExtents extents(writer_, node.outputs);
    const auto arm = [&](const Region& region) {
      return [&] {
        for (const auto& inner : region.nodes) Emit(*inner);
        extents.Arrive(ShapesOf(region.results), node.origin,
                       [&] { memory_.LeaveRegion(region, node); });
      };
    };
    writer_.Branch(IsTrue(node.inputs[0]), arm(node.regions[0]), arm(node.regions[1]));
    extents.Bind();
  }

  void EmitLoop(const Loop& loop, const Node& node) {
    const Region& body = node.regions[0];
    ComputeInvariants(body);
    const int64_t trip = writer_.NewWords(), go_on = writer_.NewWords();
    std::optional<ArrivingExtents> extents;
    writer_.Scope([&] {
      writer_.BindSymbol(loop.trip, trip);
      extents.emplace(writer_, body.parameters);
    });
    const auto carry = [&](std::span<const Value* const> values,
                           const EntryWriter::Callback& move) {
      writer_.Store(go_on, builder_.CreateZExt(IsTrue(values[0]), builder_.getInt64Ty()));
      extents->Arrive(ShapesOf(values.subspan(1)), node.origin, move);
    };
    carry(node.inputs, [&] { memory_.EnterLoop(node); });
    writer_.Store(trip, builder_.getInt64(0));

    // With no limit of its own, the loop is let into one more trip, which fails.
    llvm::Value* limit = writer_.Get(loop.max_trips);
    limit = builder_.CreateSelect(builder_.CreateICmpSLT(limit, builder_.getInt64(kMaxDim)), limit,
                                  builder_.getInt64(INT64_MAX));
    const auto goes_on = [&] {
      llvm::Value* wanted = builder_.CreateIsNotNull(writer_.Recall(go_on));
      return builder_.CreateAnd(wanted, builder_.CreateICmpSLT(writer_.Recall(trip), limit));
    };
    writer_.While(goes_on, [&] {
      const int64_t most = std::min(loop.trips.range().max, kMaxDim);
      if (loop.max_trips.range().max >= std::min(most + 1, kMaxDim)) {
        writer_.Require(builder_.CreateICmpSLT(writer_.Recall(trip), builder_.getInt64(most)),
                        SYLVITE_OVER_BOUND, node.origin,
                        std::format("the loop would make more than {} trips", most));
      }
      EndIfStopped();
      writer_.BindSymbol(loop.trip, trip);
      extents->Bind();
      for (const auto& inner : body.nodes) Emit(*inner);
      carry(body.results, [&] { memory_.LeaveRegion(body, node); });
      writer_.Store(trip, builder_.CreateAdd(writer_.Recall(trip), builder_.getInt64(1)));
    });

    writer_.BindSymbol(loop.trips, trip);
    const ArrivingExtents results(writer_, node.outputs);
    std::vector<Shape> last;
    for (const auto& parameter : body.parameters) {
      for (Dim& extent : last.emplace_back(parameter->shape())) {
        extent = AtTrip(extent, loop, loop.trips);
      }
    }
    writer_.Scope([&] {
      extents->Bind();
      results.Arrive(last, node.origin, [] {});
    });
    results.Bind();
  }

  void EmitParallelLoop(const Loop& loop, const Node& node) {
    ComputeInvariants(node.regions[0]);
    memory_.EnterLoop(node);
    const int64_t trip = writer_.NewWords();
    memory_.ShareTrips(node, trip, [&] {
      EndIfStopped();
      writer_.BindSymbol(loop.trip, trip);
      for (const auto& inner : node.regions[0].nodes) Emit(*inner);
    });
    writer_.DefineSymbol(loop.trips, writer_.Get(loop.max_trips));
  }

  // Computes, once, the addresses and arguments that every trip would. Those that could overflow
  // wait for the checks that come before them.
  void ComputeInvariants(const Region& body) {
    const auto compute = [&](const Dim& dim) {
      std::vector<Dim> symbols;
      CollectSymbols(dim, symbols);
      const auto in_scope = [&](const Dim& symbol) { return writer_.IsInScope(*symbol.symbol()); };
      if (!std::ranges::all_of(symbols, in_scope)) return;
      if (dim.range().min != INT64_MIN && dim.range().max != INT64_MAX) writer_.Get(dim);
    };
    ForEachNode(body, [&](const Node& node) {
      writer_.AllowBreak();
      for (const Value* input : node.inputs) memory_.Locate(input);
      for (const auto& output : node.outputs) {
        memory_.Locate(output.get());
        compute(output->type.count());
      }
      if (const auto* call = node.As<Call>()) {
        for (const Dim& argument : call->arguments) compute(argument);
        compute(call->scratch_bytes);
        compute(call->useful_tasks);
      }
    });
  }

  void EmitReserve(const Reserve& reserve, const Node& node) {
    llvm::Value* extent = writer_.Get(node.inputs[0]->shape()[reserve.axis]);
    llvm::Value* needed = writer_.Get(reserve.needed);
    llvm::Value* grown = writer_.Get(Grown(reserve.needed));
    llvm::Value* capacity =
        builder_.CreateSelect(builder_.CreateICmpSLE(needed, extent), extent, grown);
    writer_.RequireWithin(capacity, reserve.capacity.range(), SYLVITE_OVER_BOUND, node.origin,
                          "the room for a growing tensor");
    writer_.DefineSymbol(reserve.capacity, capacity);
    memory_.Widen(reserve, node);
  }

  void EmitFromDims(const FromDims& op, const Node& node) {
    const int bytes = ByteSize(op.type.dtype);
    for (size_t i = 0; i < op.elements.size(); ++i) {
      writer_.AllowBreak();
      llvm::Value* element = writer_.Get(op.elements[i]);
      if (op.type.dtype == DType::kBool) element = builder_.CreateIsNotNull(element);
      element = builder_.CreateZExtOrTrunc(element, builder_.getIntNTy(8 * bytes));
      builder_.CreateStore(element, writer_.At(memory_.Address(node.output()), i * bytes));
    }
  }

  void EmitToDim(const ToDim& op, const Node& node) {
    llvm::Value* value =
        builder_.CreateLoad(builder_.getInt64Ty(), memory_.Address(node.inputs[0]));
    writer_.RequireWithin(value, op.symbol.range(), SYLVITE_BAD_ARGUMENT, node.origin,
                          "a size or position");
    writer_.DefineSymbol(op.symbol, value);
  }

  llvm::Function* DeclareKernel(const std::string& symbol) {
    llvm::Type* pointer = builder_.getPtrTy();
    llvm::Type* i32 = builder_.getInt32Ty();
    auto* kernel = llvm::cast<llvm::Function>(
        module_
            .getOrInsertFunction(symbol, builder_.getVoidTy(), pointer, pointer, pointer, i32, i32)
            .getCallee());
    kernel->setVisibility(llvm::GlobalValue::HiddenVisibility);
    kernel->setDoesNotThrow();
    return kernel;
  }

  // Fills the start of the frame with the buffers and then the arguments, which it points at.
  llvm::Value* PassOperands(const Node& node, const std::vector<Dim>& arguments) {
    int64_t words = 0;
    const auto pass = [&](const Value* value) {
      llvm::Value* address = memory_.Address(value);
      const int64_t offset = words++ * module_.getDataLayout().getPointerSize();
      builder_.CreateStore(address, writer_.At(writer_.FrameWord(0), offset));
    };
    for (const Value* input : node.inputs) pass(input);
    for (const auto& output : node.outputs) pass(output.get());
    llvm::Value* first = writer_.FrameWord(words);
    for (const Dim& argument : arguments) writer_.Store(words++, writer_.Get(argument));
    return first;
  }

  void EmitCall(const Call& call, const Node& node) {
    if (call.useful_tasks == 0) return;
    if (!memory_.is_in_trip() || call.useful_tasks.range().min > 0) return Launch(call, node);
    writer_.Branch(
        builder_.CreateIsNotNull(writer_.Get(call.useful_tasks)), [&] { Launch(call, node); },
        [] {});
  }

  void Launch(const Call& call, const Node& node) {
    llvm::Value* arguments = PassOperands(node, call.arguments);
    llvm::Function* kernel = DeclareKernel(call.symbol);
    llvm::Value* buffers = writer_.FrameWord(0);
    llvm::Value* scratch = memory_.TakeScratch(call, node);
    if (call.useful_tasks == 1 || memory_.is_in_trip()) {
      builder_.CreateCall(
          kernel, {buffers, arguments, scratch, builder_.getInt32(0), builder_.getInt32(1)});
    } else {
      writer_.Propagate(writer_.CallRuntime(
          "SylviteLaunch", {writer_.context(), kernel, buffers, arguments, scratch,
                            writer_.Get(call.scratch_bytes), writer_.Get(call.useful_tasks)}));
    }
    memory_.ReturnScratch(scratch, node);
  }

  llvm::Module& module_;
  EntryWriter& writer_;
  llvm::IRBuilder<>& builder_;
  MemoryCode& memory_;
};

}  // namespace

void EmitCheck(EntryWriter& writer, const Check& check, const std::string& origin) {
  llvm::IRBuilder<>& builder = writer.builder();
  llvm::Value* lhs = writer.Get(check.lhs);
  llvm::Value* rhs = writer.Get(check.rhs);
  const bool equal = check.relation == Check::Relation::kEqual;
  writer.Require(equal ? builder.CreateICmpEQ(lhs, rhs) : builder.CreateICmpSLE(lhs, rhs),
                 StatusOf(check.failure), origin, check.message);
}

void EmitNode(llvm::Module& module, EntryWriter& writer, MemoryCode& memory, const Node& node) {
  NodeEmitter(module, writer, memory).Emit(node);
}

}  // namespace sylvite
