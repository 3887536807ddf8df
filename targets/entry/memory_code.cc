#include "targets/entry/memory_code.h"

#include <algorithm>
#include <span>
#include <utility>

#include "ir/memory/lifetimes.h"
#include "llvm/IR/Module.h"
#include "support/error.h"
#include "targets/entry/entry.h"
#include "targets/entry/runtime_layout.h"

namespace sylvite {
namespace {

constexpr char kNotAsDeclared[] = "the output does not have its declared shape";

// The code for every target shares one.
llvm::GlobalVariable* DeclareWeights(llvm::Module& module) {
  if (llvm::GlobalVariable* known = module.getNamedGlobal("weights")) return known;
  llvm::Constant* stand_in = llvm::IRBuilder<>(module.getContext()).getInt8(1);
  auto* weights = new llvm::GlobalVariable(module, stand_in->getType(), /*isConstant=*/true,
                                           llvm::GlobalValue::PrivateLinkage, stand_in, "weights");
  weights->setExternallyInitialized(true);
  weights->setSection(kWeightsSection);
  weights->setAlignment(llvm::Align(kMemoryAlignment));
  return weights;
}

}  // namespace

MemoryCode::MemoryCode(llvm::Module& module, Steps& steps, const MemoryPlan& plan,
                       const Signature& signature)
    : steps_(steps),
      builder_(steps.builder()),
      plan_(plan),
      signature_(signature),
      weights_(DeclareWeights(module)),
      pool_word_(steps.NewWords(
          plan.uses_pool()
              ? CeilDiv(RuntimeConstant(module, "kSylviteBlockPoolBytes"), int64_t{sizeof(int64_t)})
                    .offset()
              : 0)),
      first_handle_(steps.NewWords(static_cast<int64_t>(plan.handles))) {}

void MemoryCode::ReserveWorkspace() {
  steps_.Propagate(steps_.CallRuntime("SylviteReserve",
                                      {steps_.context(), steps_.Get(plan_.upfront.tensor_bytes),
                                       steps_.Get(plan_.upfront.scratch_bytes), steps_.Text("")}));
}

void MemoryCode::OpenPool() {
  if (plan_.uses_pool()) steps_.CallRuntime("SylviteOpenPool", {Pool(), steps_.context()});
}

llvm::Value* MemoryCode::InWorkspace(const Dim& offset) {
  llvm::Value* bytes = steps_.Get(offset);
  return builder_.CreatePtrAdd(
      steps_.LoadPointer(steps_.context(), steps_.OffsetOf("kSylviteWorkspaceOffset")), bytes);
}

llvm::Value* MemoryCode::InState(const TensorField& field) {
  return steps_.At(steps_.LoadPointer(steps_.inputs(), signature_.state.value().offset),
                   field.offset);
}

llvm::Value* MemoryCode::Address(const Place& place) {
  switch (place.kind) {
    case Place::kInput:
      if (const TensorField& field = signature_.inputs[place.index]; field.is_state) {
        return InState(field);
      }
      return steps_.LoadPointer(steps_.inputs(), signature_.inputs[place.index].offset);
    case Place::kOutput:
      if (signature_.outputs[place.index].is_state) return InWorkspace(place.offset);
      return steps_.LoadPointer(steps_.outputs(), signature_.outputs[place.index].offset);
    case Place::kWeights:
      return steps_.At(weights_, place.offset.constant().value());
    case Place::kWorkspace:
      return InWorkspace(place.offset);
    case Place::kPool:
      return steps_.LoadPointer(steps_.FrameWord(HandleWord(place.index)), 0);
  }
  throw InternalError("unknown place");
}

llvm::Value* MemoryCode::Allocate(std::string_view function, std::vector<llvm::Value*> arguments,
                                  const std::string& origin) {
  arguments.insert(arguments.begin(), Pool());
  arguments.push_back(steps_.Text(origin));
  llvm::Value* block = steps_.CallRuntime(function, arguments);
  steps_.Propagate(builder_.CreateSelect(builder_.CreateIsNull(block),
                                         builder_.getInt32(SYLVITE_WORKSPACE_TOO_SMALL),
                                         builder_.getInt32(SYLVITE_OK)));
  return block;
}

void MemoryCode::Release(const std::vector<size_t>& handles) {
  for (const size_t handle : handles) {
    steps_.CallRuntime("SylviteRelease", {Pool(), Address(Place{Place::kPool, handle})});
  }
}

void MemoryCode::Copy(llvm::Value* to, llvm::Value* from, const Type& type) {
  const llvm::Align alignment(ByteSize(type.dtype));
  llvm::Value* bytes = steps_.Get(type.bytes());
  builder_.CreateMemCpy(to, alignment, from, alignment, bytes);
}

void MemoryCode::MakeRoom(const Node& node) {
  for (const auto& value : node.outputs) {
    steps_.CheckCount(value->type.count(), node.origin);
    if (AliasedOperand(node) != nullptr) continue;
    const Place& place = plan_.places.at(value.get());
    if (place.kind == Place::kPool) {
      steps_.Store(HandleWord(place.index),
                   Allocate("SylviteAllocate", {steps_.Get(value->type.bytes())}, node.origin));
    } else if (place.kind == Place::kOutput && !signature_.outputs[place.index].is_state) {
      const TensorField& field = signature_.outputs[place.index];
      if (!field.shape) {
        PlaceOutput(field, InWorkspace(place.offset), value->type);
      } else if (const Dim room = Type{field.dtype, *field.shape}.bytes();
                 !ProvablyAtMost(value->type.bytes(), room)) {
        llvm::Value* bytes = steps_.Get(value->type.bytes());
        steps_.Require(builder_.CreateICmpSLE(bytes, steps_.Get(room)), SYLVITE_BAD_ARGUMENT,
                       field.name, kNotAsDeclared);
      }
    }
  }
}

void MemoryCode::Widen(const Reserve& reserve, const Node& node) {
  const Value* operand = node.inputs[0];
  steps_.CheckCount(node.output()->type.count(), node.origin);
  const int64_t result = HandleWord(plan_.places.at(node.output()).index);
  const auto widen = [&](std::string_view function) {
    const std::span<const Dim> shape = operand->shape();
    const Dim stride = Product(shape.subspan(reserve.axis + 1)) * ByteSize(operand->dtype());
    return Allocate(
        function,
        {Address(operand), steps_.Get(Product(shape.first(reserve.axis))),
         steps_.Get(shape[reserve.axis] * stride), steps_.Get(reserve.capacity * stride)},
        node.origin);
  };
  const auto copy = [&] { steps_.Store(result, widen("SylviteAllocateWider")); };
  // Any other memory is the caller's, read-only, or planned to be used again.
  const Place& old = plan_.places.at(operand);
  if (old.kind != Place::kPool) return copy();

  const auto share = [&] {
    steps_.CallRuntime("SylviteRetain", {Address(operand)});
    steps_.Store(result, Address(operand));
  };
  llvm::Value* extent = steps_.Get(operand->shape()[reserve.axis]);
  llvm::Value* fits = builder_.CreateICmpEQ(extent, steps_.Get(reserve.capacity));
  const auto dying = plan_.releases.find(&node);
  if (dying == plan_.releases.end() || std::ranges::count(dying->second, old.index) == 0) {
    return steps_.Branch(fits, share, copy);
  }
  steps_.Branch(fits, [] {}, [&] { steps_.Store(HandleWord(old.index), widen("SylviteWiden")); });
  share();
}

void MemoryCode::Finish(const Node& node) {
  if (const auto dying = plan_.releases.find(&node); dying != plan_.releases.end()) {
    Release(dying->second);
  }
}

llvm::Value* MemoryCode::TakeScratch(const Call& call, const Node& node) {
  if (call.scratch_bytes == 0) return llvm::ConstantPointerNull::get(builder_.getPtrTy());
  if (!plan_.pooled_scratch.contains(&node)) return InWorkspace(plan_.upfront.tensor_bytes);
  return Allocate("SylviteAllocateScratch", {steps_.Get(Max(call.scratch_bytes, 0))}, node.origin);
}

void MemoryCode::ReturnScratch(llvm::Value* scratch, const Node& node) {
  if (plan_.pooled_scratch.contains(&node)) steps_.CallRuntime("SylviteRelease", {Pool(), scratch});
}

void MemoryCode::Cross(const Edge& edge, const std::string& origin) {
  std::vector<std::pair<size_t, llvm::Value*>> handles;
  for (const Move& move : edge.moves) {
    llvm::Value* from = Address(move.from);
    llvm::Value* to = from;
    if (move.kind == Move::kCopy) {
      to = move.to.kind == Place::kPool
               ? Allocate("SylviteAllocate", {steps_.Get(move.type.bytes())}, origin)
               : Address(move.to);
      Copy(to, from, move.type);
    } else if (move.kind == Move::kShare) {
      steps_.CallRuntime("SylviteRetain", {from});
    }
    if (move.to.kind == Place::kPool) handles.emplace_back(move.to.index, to);
  }
  Release(edge.releases);
  for (const auto& [handle, block] : handles) steps_.Store(HandleWord(handle), block);
}

void MemoryCode::PlaceOutput(const TensorField& field, llvm::Value* view, const Type& type) {
  steps_.Propagate(steps_.CallRuntime(
      "SylvitePlaceOutput", {steps_.context(), steps_.At(steps_.outputs(), field.offset), view,
                             steps_.Get(type.bytes()), steps_.Text(field.name)}));
}

void MemoryCode::RequireDeclared(const Dim& actual, const Dim& declared, const TensorField& field) {
  if (actual == declared) return;
  llvm::Value* extent = steps_.Get(actual);
  steps_.Require(builder_.CreateICmpEQ(extent, steps_.Get(declared)), SYLVITE_BAD_ARGUMENT,
                 field.name, kNotAsDeclared);
}

void MemoryCode::Deliver(const Value* result, size_t port) {
  const TensorField& field = signature_.outputs[port];
  if (field.is_state) return Copy(InState(field), Address(result), result->type);
  const auto store = [&](const Dim& dim, const char* member, size_t index) {
    llvm::Value* value = steps_.Get(dim);
    const auto offset =
        field.offset + steps_.OffsetOf(member) + static_cast<int64_t>(index * sizeof(int64_t));
    builder_.CreateStore(value, steps_.At(steps_.outputs(), offset));
  };
  const std::vector<Dim>& late = field.late_shape;
  const Shape shape = late.empty() ? result->shape() : Shape(late.begin() + 1, late.end());
  if (!field.shape) store(late.empty() ? field.rank : late[0], "kSylviteRankOffset", 0);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (field.shape) {
      RequireDeclared(shape[axis], field.shape->at(axis), field);
    } else {
      store(shape[axis], "kSylviteDimsOffset", axis);
    }
  }

  const Place& place = plan_.places.at(result);
  if (place.kind == Place::kOutput && place.index == port) return;
  const auto copy = [&] {
    Copy(Address(Place{Place::kOutput, port}), Address(place), result->type);
  };
  if (field.shape) return copy();
  PlaceOutput(field, Address(place), result->type);
  llvm::Value* given = Address(Place{Place::kOutput, port});
  steps_.Branch(builder_.CreateICmpNE(given, Address(place)), copy, [] {});
}

}  // namespace sylvite
