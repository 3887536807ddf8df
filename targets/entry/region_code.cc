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
  }
  throw InternalError("unknown failure");
}

// The symbols that the shapes of some values define, each held in a word that is set as tensors
// arrive in those values.
class ArrivingExtents {
 public:
  ArrivingExtents(Steps& steps, const std::vector<std::unique_ptr<Value>>& values) : steps_(steps) {
    for (size_t i = 0; i < values.size(); ++i) {
      for (int axis = 0; axis < values[i]->rank(); ++axis) {
        const Dim& extent = values[i]->shape()[axis];
        if (extent.symbol() == nullptr || steps.IsInScope(*extent.symbol())) continue;
        auto known = std::ranges::find(symbols_, extent, &Symbol::dim);
        if (known == symbols_.end()) known = symbols_.insert(known, {extent, steps.NewWords(), {}});
        known->uses.emplace_back(i, axis);
      }
    }
  }

  // Checks the extents, lets `move` bring the tensors, and only then changes the symbols.
  void Arrive(const std::vector<Shape>& shapes, const std::string& origin,
              const Steps::Writer& move) const {
    llvm::IRBuilder<>& builder = steps_.builder();
    std::vector<llvm::Value*> values;
    for (const Symbol& symbol : symbols_) {
      const Dim& extent = shapes[symbol.uses[0].first][symbol.uses[0].second];
      llvm::Value* value = values.emplace_back(steps_.Get(extent));
      RequireInRange(value, extent.range(), symbol.dim, origin);
      for (const auto& [i, axis] : symbol.uses) {
        if (shapes[i][axis] == extent) continue;
        steps_.Require(builder.CreateICmpEQ(steps_.Get(shapes[i][axis]), value), SYLVITE_OVER_BOUND,
                       origin, "two extents that must be equal differ");
      }
    }
    move();
    for (size_t i = 0; i < values.size(); ++i) steps_.Store(symbols_[i].word, values[i]);
  }

  void Bind() const {
    for (const Symbol& symbol : symbols_) steps_.BindSymbol(symbol.dim, symbol.word);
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
    steps_.RequireWithin(value, range, SYLVITE_OVER_BOUND, origin, "an extent");
  }

  Steps& steps_;
  std::vector<Symbol> symbols_;
};

std::vector<Shape> ShapesOf(std::span<const Value* const> values) {
  std::vector<Shape> shapes;
  for (const Value* value : values) shapes.push_back(value->shape());
  return shapes;
}

class NodeEmitter {
 public:
  NodeEmitter(llvm::Module& module, Steps& steps, MemoryCode& memory)
      : module_(module), steps_(steps), builder_(steps.builder()), memory_(memory) {}

  void Emit(const Node& node) {
    steps_.AllowBreak();
    if (node.As<If>() != nullptr) {
      EmitIf(node);
    } else if (const auto* loop = node.As<Loop>()) {
      EmitLoop(*loop, node);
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
      steps_.CallRuntime(routine->name, {steps_.FrameWord(0), arguments});
    } else if (const auto* from_dims = node.As<FromDims>()) {
      EmitFromDims(*from_dims, node);
    } else if (node.As<Seed>() != nullptr) {
      llvm::Value* seed = steps_.At(steps_.context(), steps_.OffsetOf("kSylviteSeedOffset"));
      builder_.CreateStore(builder_.CreateLoad(builder_.getInt64Ty(), seed),
                           memory_.Address(node.output()));
    } else if (const auto* to_dim = node.As<ToDim>()) {
      EmitToDim(*to_dim, node);
    } else if (const auto* check = node.As<Check>()) {
      EmitCheck(steps_, *check, node.origin);
    } else if (const auto* assertion = node.As<Assert>()) {
      steps_.Require(IsTrue(node.inputs[0]), StatusOf(assertion->failure), node.origin,
                     assertion->message);
    } else if (!node.As<Constant>() && !node.As<Reshape>() && !node.As<Uninitialized>()) {
      throw InternalError("a {} is left outside any kernel", NameOf(node.op));
    }
  }

  llvm::Value* IsTrue(const Value* value) {
    return builder_.CreateIsNotNull(
        builder_.CreateLoad(builder_.getInt8Ty(), memory_.Address(value)));
  }

  void EmitIf(const Node& node) {
    const ArrivingExtents extents(steps_, node.outputs);
    const auto arm = [&](const Region& region) {
      return [&] {
        for (const auto& inner : region.nodes) Emit(*inner);
        extents.Arrive(ShapesOf(region.results), node.origin,
                       [&] { memory_.LeaveRegion(region, node); });
      };
    };
    steps_.Branch(IsTrue(node.inputs[0]), arm(node.regions[0]), arm(node.regions[1]));
    extents.Bind();
  }

  void EmitLoop(const Loop& loop, const Node& node) {
    const Region& body = node.regions[0];
    ComputeInvariants(body);
    const int64_t trip = steps_.NewWords(), go_on = steps_.NewWords();
    std::optional<ArrivingExtents> extents;
    steps_.Scope([&] {
      steps_.BindSymbol(loop.trip, trip);
      extents.emplace(steps_, body.parameters);
    });
    const auto carry = [&](std::span<const Value* const> values, const Steps::Writer& move) {
      steps_.Store(go_on, builder_.CreateZExt(IsTrue(values[0]), builder_.getInt64Ty()));
      extents->Arrive(ShapesOf(values.subspan(1)), node.origin, move);
    };
    carry(node.inputs, [&] { memory_.EnterLoop(node); });
    steps_.Store(trip, builder_.getInt64(0));

    // With no limit of its own, the loop is let into one more trip, which fails.
    llvm::Value* limit = steps_.Get(loop.max_trips);
    limit = builder_.CreateSelect(builder_.CreateICmpSLT(limit, builder_.getInt64(kMaxDim)), limit,
                                  builder_.getInt64(INT64_MAX));
    const auto goes_on = [&] {
      llvm::Value* wanted = builder_.CreateIsNotNull(steps_.Recall(go_on));
      return builder_.CreateAnd(wanted, builder_.CreateICmpSLT(steps_.Recall(trip), limit));
    };
    steps_.While(goes_on, [&] {
      const int64_t most = std::min(loop.trips.range().max, kMaxDim);
      if (loop.max_trips.range().max >= std::min(most + 1, kMaxDim)) {
        steps_.Require(builder_.CreateICmpSLT(steps_.Recall(trip), builder_.getInt64(most)),
                       SYLVITE_OVER_BOUND, node.origin,
                       std::format("the loop would make more than {} trips", most));
      }
      steps_.BindSymbol(loop.trip, trip);
      extents->Bind();
      for (const auto& inner : body.nodes) Emit(*inner);
      carry(body.results, [&] { memory_.LeaveRegion(body, node); });
      steps_.Store(trip, builder_.CreateAdd(steps_.Recall(trip), builder_.getInt64(1)));
    });

    steps_.BindSymbol(loop.trips, trip);
    const ArrivingExtents results(steps_, node.outputs);
    std::vector<Shape> last;
    for (const auto& parameter : body.parameters) {
      for (Dim& extent : last.emplace_back(parameter->shape())) {
        extent = AtTrip(extent, loop, loop.trips);
      }
    }
    steps_.Scope([&] {
      extents->Bind();
      results.Arrive(last, node.origin, [] {});
    });
    results.Bind();
  }

  // Computes, once, the addresses and arguments that every trip would. Those that could overflow
  // wait for the checks that come before them.
  void ComputeInvariants(const Region& body) {
    const auto compute = [&](const Dim& dim) {
      std::vector<Dim> symbols;
      CollectSymbols(dim, symbols);
      const auto in_scope = [&](const Dim& symbol) { return steps_.IsInScope(*symbol.symbol()); };
      if (!std::ranges::all_of(symbols, in_scope)) return;
      if (dim.range().min != INT64_MIN && dim.range().max != INT64_MAX) steps_.Get(dim);
    };
    ForEachNode(body, [&](const Node& node) {
      steps_.AllowBreak();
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
    llvm::Value* extent = steps_.Get(node.inputs[0]->shape()[reserve.axis]);
    llvm::Value* needed = steps_.Get(reserve.needed);
    llvm::Value* grown = steps_.Get(Grown(reserve.needed));
    llvm::Value* capacity =
        builder_.CreateSelect(builder_.CreateICmpSLE(needed, extent), extent, grown);
    steps_.RequireWithin(capacity, reserve.capacity.range(), SYLVITE_OVER_BOUND, node.origin,
                         "the room for a growing tensor");
    steps_.DefineSymbol(reserve.capacity, capacity);
    memory_.Widen(reserve, node);
  }

  void EmitFromDims(const FromDims& op, const Node& node) {
    const int bytes = ByteSize(op.type.dtype);
    for (size_t i = 0; i < op.elements.size(); ++i) {
      steps_.AllowBreak();
      llvm::Value* element = steps_.Get(op.elements[i]);
      if (op.type.dtype == DType::kBool) element = builder_.CreateIsNotNull(element);
      element = builder_.CreateZExtOrTrunc(element, builder_.getIntNTy(8 * bytes));
      builder_.CreateStore(element, steps_.At(memory_.Address(node.output()), i * bytes));
    }
  }

  void EmitToDim(const ToDim& op, const Node& node) {
    llvm::Value* value =
        builder_.CreateLoad(builder_.getInt64Ty(), memory_.Address(node.inputs[0]));
    steps_.RequireWithin(value, op.symbol.range(), SYLVITE_BAD_ARGUMENT, node.origin,
                         "a size or position");
    steps_.DefineSymbol(op.symbol, value);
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
      builder_.CreateStore(address, steps_.At(steps_.FrameWord(0), offset));
    };
    for (const Value* input : node.inputs) pass(input);
    for (const auto& output : node.outputs) pass(output.get());
    llvm::Value* first = steps_.FrameWord(words);
    for (const Dim& argument : arguments) steps_.Store(words++, steps_.Get(argument));
    return first;
  }

  void EmitCall(const Call& call, const Node& node) {
    if (call.useful_tasks == 0) return;
    llvm::Value* arguments = PassOperands(node, call.arguments);
    llvm::Function* kernel = DeclareKernel(call.symbol);
    llvm::Value* buffers = steps_.FrameWord(0);
    llvm::Value* scratch = memory_.TakeScratch(call, node);
    if (call.useful_tasks == 1) {
      builder_.CreateCall(
          kernel, {buffers, arguments, scratch, builder_.getInt32(0), builder_.getInt32(1)});
    } else {
      steps_.CallRuntime("SylviteLaunch",
                         {steps_.context(), kernel, buffers, arguments, scratch,
                          steps_.Get(call.scratch_bytes), steps_.Get(call.useful_tasks)});
    }
    memory_.ReturnScratch(scratch, node);
  }

  llvm::Module& module_;
  Steps& steps_;
  llvm::IRBuilder<>& builder_;
  MemoryCode& memory_;
};

}  // namespace

void EmitCheck(Steps& steps, const Check& check, const std::string& origin) {
  llvm::IRBuilder<>& builder = steps.builder();
  llvm::Value* lhs = steps.Get(check.lhs);
  llvm::Value* rhs = steps.Get(check.rhs);
  const bool equal = check.relation == Check::Relation::kEqual;
  steps.Require(equal ? builder.CreateICmpEQ(lhs, rhs) : builder.CreateICmpSLE(lhs, rhs),
                StatusOf(check.failure), origin, check.message);
}

void EmitNode(llvm::Module& module, Steps& steps, MemoryCode& memory, const Node& node) {
  NodeEmitter(module, steps, memory).Emit(node);
}

}  // namespace sylvite
