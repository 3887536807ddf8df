#include "targets/entry.h"

#include <algorithm>
#include <cstddef>
#include <format>
#include <set>

#include "ir/error.h"
#include "llvm/IR/Module.h"
#include "targets/steps.h"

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

int64_t LongestArgumentList(const Region& region) {
  size_t longest = 0;
  ForEachNode(region, [&](const Node& node) {
    if (const auto* call = node.As<Call>()) {
      longest = std::max(longest, node.inputs.size() + 1 + call->arguments.size());
    }
  });
  return static_cast<int64_t>(longest);
}

llvm::GlobalVariable* DeclareWeights(llvm::Module& module) {
  llvm::Constant* stand_in = llvm::IRBuilder<>(module.getContext()).getInt8(1);
  auto* weights = new llvm::GlobalVariable(module, stand_in->getType(), /*isConstant=*/true,
                                           llvm::GlobalValue::PrivateLinkage, stand_in, "weights");
  weights->setExternallyInitialized(true);
  weights->setSection(kWeightsSection);
  weights->setAlignment(llvm::Align(kMemoryAlignment));
  return weights;
}

class EntryEmitter {
 public:
  EntryEmitter(llvm::Module& module, const Graph& graph, const MemoryPlan& plan,
               const Signature& signature)
      : module_(module),
        graph_(graph),
        plan_(plan),
        signature_(signature),
        steps_(module, signature, LongestArgumentList(graph.body)),
        builder_(steps_.builder()),
        weights_(DeclareWeights(module)) {}

  EntryFunctions Emit() {
    Prepare();
    llvm::Function* prepare = steps_.MakeBody("prepare");
    EmitRegion(graph_.body);
    ReportShapes();
    return {prepare, steps_.MakeBody("run")};
  }

 private:
  bool IsHoisted(const Check& check) const {
    return KnownUpfront(graph_, check.lhs) && KnownUpfront(graph_, check.rhs);
  }

  // Sizes mean something only once the checks before them have passed, so those come along.
  void Prepare() {
    for (const Precondition& precondition : graph_.preconditions) {
      steps_.AllowBreak();
      EmitCheck(precondition.check, precondition.origin);
    }
    for (const auto& node : graph_.body.nodes) {
      steps_.AllowBreak();
      const auto* check = node->As<Check>();
      if (check != nullptr && IsHoisted(*check)) EmitCheck(*check, node->origin);
      for (const auto& output : node->outputs) {
        if (KnownUpfront(graph_, output->type.count())) CheckCount(*output, node->origin);
      }
    }
    Reserve(plan_.upfront, "");
  }

  void EmitRegion(const Region& region) {
    for (const auto& node : region.nodes) {
      steps_.AllowBreak();
      if (!node->outputs.empty()) MakeRoom(*node);
      if (const auto* call = node->As<Call>()) {
        EmitCall(*call, *node);
      } else if (const auto* from_dims = node->As<FromDims>()) {
        EmitFromDims(*from_dims, *node);
      } else if (const auto* to_dim = node->As<ToDim>()) {
        EmitToDim(*to_dim, *node);
      } else if (const auto* check = node->As<Check>()) {
        if (&region != &graph_.body || !IsHoisted(*check)) EmitCheck(*check, node->origin);
      } else if (const auto* assertion = node->As<Assert>()) {
        llvm::Value* byte = builder_.CreateLoad(builder_.getInt8Ty(), Address(node->inputs[0]));
        steps_.Require(builder_.CreateIsNotNull(byte), StatusOf(assertion->failure), node->origin,
                       assertion->message);
      } else if (!node->As<Constant>() && !node->As<Reshape>() && !node->As<Uninitialized>()) {
        throw InternalError("a {} is left outside any kernel", NameOf(node->op));
      }
    }
  }

  void EmitCheck(const Check& check, const std::string& origin) {
    llvm::Value* lhs = steps_.Get(check.lhs);
    llvm::Value* rhs = steps_.Get(check.rhs);
    const bool equal = check.relation == Check::Relation::kEqual;
    steps_.Require(equal ? builder_.CreateICmpEQ(lhs, rhs) : builder_.CreateICmpSLE(lhs, rhs),
                   StatusOf(check.failure), origin, check.message);
  }

  // Kernels index with 32 bits.
  void CheckCount(const Value& value, const std::string& origin) {
    const Dim count = value.type.count();
    const Interval range = count.range();
    if ((range.min >= 0 && range.max <= kMaxDim) || !counted_.insert(count).second) return;
    steps_.Require(builder_.CreateICmpULE(steps_.Get(count), builder_.getInt64(kMaxDim)),
                   SYLVITE_BAD_ARGUMENT, origin,
                   std::format("a tensor would have more than {} elements", kMaxDim));
  }

  void Reserve(const Demand& demand, const std::string& origin) {
    if (!reserved_[demand.tensor_bytes].insert(demand.scratch_bytes).second) return;
    steps_.Propagate(steps_.CallRuntime("SylviteReserve",
                                        {steps_.context(), steps_.Get(demand.tensor_bytes),
                                         steps_.Get(demand.scratch_bytes), steps_.Text(origin)}));
  }

  // Makes sure that the node's result and scratch fit where they are planned.
  void MakeRoom(const Node& node) {
    const Value& value = *node.output();
    CheckCount(value, node.origin);
    Reserve(plan_.DemandOf(node), node.origin);

    const Place& place = plan_.places.at(&value);
    if (place.kind != Place::kOutput || AliasedOperand(node) != nullptr) return;
    const TensorField& field = signature_.outputs[place.port];
    if (field.shape) {
      RequireDeclared(value.type.count(), Product(*field.shape), field);
      return;
    }
    steps_.Propagate(steps_.CallRuntime(
        "SylvitePlaceOutput",
        {steps_.context(), steps_.At(steps_.outputs(), field.offset), InWorkspace(place.offset),
         steps_.Get(value.type.bytes()), steps_.Text(field.name)}));
  }

  void RequireDeclared(const Dim& actual, const Dim& declared, const TensorField& field) {
    if (actual == declared) return;
    EmitCheck({actual, Check::Relation::kEqual, declared, Failure::kBadArgument,
               "the output does not have its declared shape"},
              field.name);
  }

  void ReportShapes() {
    for (size_t i = 0; i < signature_.outputs.size(); ++i) {
      steps_.AllowBreak();
      const TensorField& field = signature_.outputs[i];
      const Shape& shape = graph_.body.results[i]->shape();
      const auto store = [&](const Dim& dim, size_t offset) {
        llvm::Value* value = steps_.Get(dim);
        builder_.CreateStore(value, steps_.At(steps_.outputs(), field.offset + offset));
      };
      if (!field.shape) store(field.rank, offsetof(sylvite_tensor, rank));
      for (size_t axis = 0; axis < shape.size(); ++axis) {
        if (field.shape) {
          RequireDeclared(shape[axis], field.shape->at(axis), field);
        } else {
          store(shape[axis], offsetof(sylvite_tensor, dims) + axis * sizeof(int64_t));
        }
      }
    }
  }

  llvm::Value* InWorkspace(const Dim& offset) {
    llvm::Value* bytes = steps_.Get(offset);
    return builder_.CreatePtrAdd(
        steps_.LoadPointer(steps_.context(), offsetof(sylvite_context, workspace)), bytes);
  }

  llvm::Value* Address(const Value* value) {
    static_assert(offsetof(sylvite_tensor, data) == 0, "either kind of field starts with its data");
    const Place& place = plan_.places.at(value);
    switch (place.kind) {
      case Place::kInput:
        return steps_.LoadPointer(steps_.inputs(), signature_.inputs[place.port].offset);
      case Place::kOutput:
        return steps_.LoadPointer(steps_.outputs(), signature_.outputs[place.port].offset);
      case Place::kWeights:
        return steps_.At(weights_, *place.offset.constant());
      case Place::kWorkspace:
        return InWorkspace(place.offset);
    }
    throw InternalError("unknown place");
  }

  void EmitFromDims(const FromDims& op, const Node& node) {
    const int bytes = ByteSize(op.type.dtype);
    for (size_t i = 0; i < op.elements.size(); ++i) {
      steps_.AllowBreak();
      llvm::Value* element = steps_.Get(op.elements[i]);
      if (op.type.dtype == DType::kBool) element = builder_.CreateIsNotNull(element);
      element = builder_.CreateZExtOrTrunc(element, builder_.getIntNTy(8 * bytes));
      builder_.CreateStore(element, steps_.At(Address(node.output()), i * bytes));
    }
  }

  void EmitToDim(const ToDim& op, const Node& node) {
    llvm::Value* value = builder_.CreateLoad(builder_.getInt64Ty(), Address(node.inputs[0]));
    const Interval range = op.symbol.range();
    llvm::Value* above = builder_.CreateICmpSGE(value, builder_.getInt64(range.min));
    llvm::Value* below = builder_.CreateICmpSLE(value, builder_.getInt64(range.max));
    steps_.Require(builder_.CreateAnd(above, below), SYLVITE_BAD_ARGUMENT, node.origin,
                   std::format("a size or position is outside {}..{}", range.min, range.max));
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

  void EmitCall(const Call& call, const Node& node) {
    if (call.useful_tasks == 0) return;
    int64_t words = 0;
    const auto push = [&](llvm::Value* value) {
      builder_.CreateStore(value, steps_.FrameWord(words++));
    };
    for (const Value* input : node.inputs) push(Address(input));
    push(Address(node.output()));
    llvm::Value* arguments = steps_.FrameWord(words);
    for (const Dim& argument : call.arguments) push(steps_.Get(argument));

    llvm::Function* kernel = DeclareKernel(call.symbol);
    llvm::Value* buffers = steps_.FrameWord(0);
    llvm::Value* scratch = call.scratch_bytes == 0
                               ? llvm::ConstantPointerNull::get(builder_.getPtrTy())
                               : InWorkspace(plan_.DemandOf(node).tensor_bytes);
    if (call.useful_tasks == 1) {
      builder_.CreateCall(
          kernel, {buffers, arguments, scratch, builder_.getInt32(0), builder_.getInt32(1)});
    } else {
      steps_.CallRuntime("SylviteLaunch",
                         {steps_.context(), kernel, buffers, arguments, scratch,
                          steps_.Get(call.scratch_bytes), steps_.Get(call.useful_tasks)});
    }
  }

  llvm::Module& module_;
  const Graph& graph_;
  const MemoryPlan& plan_;
  const Signature& signature_;
  Steps steps_;
  llvm::IRBuilder<>& builder_;
  llvm::GlobalVariable* weights_;

  // Checks already made: element counts, and scratch sizes by tensor size.
  std::set<Dim, DimOrder> counted_;
  std::map<Dim, std::set<Dim, DimOrder>, DimOrder> reserved_;
};

}  // namespace

EntryFunctions EmitEntry(llvm::Module& module, const Graph& graph, const MemoryPlan& plan,
                         const Signature& signature) {
  return EntryEmitter(module, graph, plan, signature).Emit();
}

}  // namespace sylvite
