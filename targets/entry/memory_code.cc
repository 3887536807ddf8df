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

MemoryCode::MemoryCode(llvm::Module& module, EntryWriter& writer, const MemoryPlan& plan,
                       const Signature& signature)
    : writer_(writer),
      builder_(writer.builder()),
      plan_(plan),
      signature_(signature),
      weights_(DeclareWeights(module)),
      arena_word_(writer.NewWords(
          plan.uses_arena()
              ? CeilDiv(RuntimeConstant(module, "kSylviteArenaBytes"), int64_t{sizeof(int64_t)})
                    .offset()
              : 0)),
      first_handle_(writer.NewWords(static_cast<int64_t>(plan.handles))) {}

void MemoryCode::ReserveWorkspace() {
  writer_.Propagate(writer_.CallRuntime(
      "SylviteReserve", {writer_.context(), writer_.Get(plan_.upfront.tensor_bytes),
                         writer_.Get(plan_.upfront.scratch_bytes), writer_.Text("")}));
}

void MemoryCode::OpenArena() {
  if (plan_.uses_arena())
    writer_.CallRuntime("SylviteOpenArena", {ArenaAddress(), writer_.context()});
}

llvm::Value* MemoryCode::InWorkspace(const Dim& offset) {
  llvm::Value* bytes = writer_.Get(offset);
  return builder_.CreatePtrAdd(
      writer_.LoadPointer(writer_.context(), writer_.OffsetOf("kSylviteWorkspaceOffset")), bytes);
}

llvm::Value* MemoryCode::InScratch(const Dim& offset) {
  llvm::Value* bytes = writer_.Get(offset);
  return builder_.CreatePtrAdd(writer_.LoadPointer(writer_.FrameWord(scratch_word_), 0), bytes);
}

llvm::Value* MemoryCode::InState(const TensorField& field) {
  return writer_.At(writer_.LoadPointer(writer_.inputs(), signature_.state.value().offset),
                    field.offset);
}

llvm::Value* MemoryCode::Address(const Place& place) {
  switch (place.kind) {
    case Place::kInput:
      if (const TensorField& field = signature_.inputs[place.index]; field.is_state) {
        return InState(field);
      }
      return writer_.At(
          writer_.LoadPointer(writer_.inputs(), signature_.inputs[place.index].offset),
          place.offset.offset());
    case Place::kOutput:
      if (signature_.outputs[place.index].is_state) return InWorkspace(place.offset);
      return writer_.LoadPointer(writer_.outputs(), signature_.outputs[place.index].offset);
    case Place::kWeights:
      return writer_.At(weights_, place.offset.constant().value());
    case Place::kWorkspace:
      return InWorkspace(place.offset);
    case Place::kScratch:
      return InScratch(place.offset);
    case Place::kArena:
      return writer_.LoadPointer(writer_.FrameWord(HandleWord(place.index)), 0);
  }
  throw InternalError("unknown place");
}

llvm::Value* MemoryCode::Allocate(std::string_view function, std::vector<llvm::Value*> arguments,
                                  const std::string& origin) {
  arguments.insert(arguments.begin(), ArenaAddress());
  arguments.push_back(writer_.Text(origin));
  llvm::Value* block = writer_.CallRuntime(function, arguments);
  writer_.Propagate(builder_.CreateSelect(builder_.CreateIsNull(block),
                                          builder_.getInt32(SYLVITE_WORKSPACE_TOO_SMALL),
                                          builder_.getInt32(SYLVITE_OK)));
  return block;
}

void MemoryCode::Release(const std::vector<size_t>& handles) {
  for (const size_t handle : handles) {
    writer_.CallRuntime("SylviteRelease", {ArenaAddress(), Address(Place{Place::kArena, handle})});
  }
}

void MemoryCode::Copy(llvm::Value* to, llvm::Value* from, const Type& type) {
  const llvm::Align alignment(ByteSize(type.dtype));
  llvm::Value* bytes = writer_.Get(type.bytes());
  builder_.CreateMemCpy(to, alignment, from, alignment, bytes);
}

void MemoryCode::MakeRoom(const Node& node) {
  for (const auto& value : node.outputs) {
    writer_.CheckCount(value->type.count(), node.origin);
    if (AliasedOperand(node) != nullptr && value.get() == node.output()) continue;
    const Place& place = plan_.places.at(value.get());
    if (place.kind == Place::kArena) {
      writer_.Store(HandleWord(place.index),
                    Allocate("SylviteAllocate", {writer_.Get(value->type.bytes())}, node.origin));
    } else if (place.kind == Place::kOutput && !signature_.outputs[place.index].is_state) {
      const TensorField& field = signature_.outputs[place.index];
      if (!field.shape) {
        PlaceOutput(field, InWorkspace(place.offset), value->type);
      } else if (const Dim room = Type{field.dtype, *field.shape}.bytes();
                 !ProvablyAtMost(value->type.bytes(), room)) {
        llvm::Value* bytes = writer_.Get(value->type.bytes());
        writer_.Require(builder_.CreateICmpSLE(bytes, writer_.Get(room)), SYLVITE_BAD_ARGUMENT,
                        field.name, kNotAsDeclared);
      }
    }
  }
}

void MemoryCode::Widen(const Reserve& reserve, const Node& node) {
  const Value* operand = node.inputs[0];
  writer_.CheckCount(node.output()->type.count(), node.origin);
  const int64_t result = HandleWord(plan_.places.at(node.output()).index);
  const auto widen = [&](std::string_view function) {
    const std::span<const Dim> shape = operand->shape();
    const Dim stride = Product(shape.subspan(reserve.axis + 1)) * ByteSize(operand->dtype());
    return Allocate(
        function,
        {Address(operand), writer_.Get(Product(shape.first(reserve.axis))),
         writer_.Get(shape[reserve.axis] * stride), writer_.Get(reserve.capacity * stride)},
        node.origin);
  };
  const auto copy = [&] { writer_.Store(result, widen("SylviteAllocateWider")); };
  // Any other memory is the caller's, read-only, or planned to be used again.
  const Place& old = plan_.places.at(operand);
  if (old.kind != Place::kArena) return copy();

  const auto share = [&] {
    writer_.CallRuntime("SylviteRetain", {Address(operand)});
    writer_.Store(result, Address(operand));
  };
  llvm::Value* extent = writer_.Get(operand->shape()[reserve.axis]);
  llvm::Value* fits = builder_.CreateICmpEQ(extent, writer_.Get(reserve.capacity));
  const auto dying = plan_.releases.find(&node);
  if (dying == plan_.releases.end() || std::ranges::count(dying->second, old.index) == 0) {
    return writer_.Branch(fits, share, copy);
  }
  writer_.Branch(fits, [] {}, [&] { writer_.Store(HandleWord(old.index), widen("SylviteWiden")); });
  share();
}

void MemoryCode::Finish(const Node& node) {
  if (const auto dying = plan_.releases.find(&node); dying != plan_.releases.end()) {
    Release(dying->second);
  }
}

llvm::Value* MemoryCode::TakeScratch(const Call& call, const Node& node) {
  if (call.scratch_bytes == 0) return llvm::ConstantPointerNull::get(builder_.getPtrTy());
  if (is_in_trip()) return InScratch(trip_->tensor_bytes);
  if (plan_.own_scratch.contains(&node)) return InWorkspace(plan_.own_scratch.at(&node));
  if (!plan_.arena_scratch.contains(&node)) return InWorkspace(plan_.upfront.tensor_bytes);
  return Allocate("SylviteAllocateScratch", {writer_.Get(Max(call.scratch_bytes, 0))}, node.origin);
}

void MemoryCode::ReturnScratch(llvm::Value* scratch, const Node& node) {
  if (plan_.arena_scratch.contains(&node))
    writer_.CallRuntime("SylviteRelease", {ArenaAddress(), scratch});
}

void MemoryCode::ShareTrips(const Node& loop, int64_t trip, const EntryWriter::Callback& body) {
  trip_ = &plan_.parallel_loops.at(&loop);
  scratch_word_ = writer_.NewWords();
  llvm::Value* bytes = writer_.Get(trip_->tensor_bytes + trip_->scratch_bytes);
  writer_.ParallelFor({.count = loop.As<Loop>()->max_trips.offset(),
                       .trip_word = trip,
                       .scratch_word = scratch_word_,
                       .scratch = InWorkspace(plan_.upfront.tensor_bytes),
                       .scratch_bytes = bytes},
                      body);
  trip_ = nullptr;
}

void MemoryCode::Cross(const Edge& edge, const std::string& origin) {
  std::vector<std::pair<size_t, llvm::Value*>> handles;
  for (const Move& move : edge.moves) {
    llvm::Value* from = Address(move.from);
    llvm::Value* to = from;
    if (move.kind == Move::kCopy) {
      to = move.to.kind == Place::kArena
               ? Allocate("SylviteAllocate", {writer_.Get(move.type.bytes())}, origin)
               : Address(move.to);
      Copy(to, from, move.type);
    } else if (move.kind == Move::kShare) {
      writer_.CallRuntime("SylviteRetain", {from});
    }
    if (move.to.kind == Place::kArena) handles.emplace_back(move.to.index, to);
  }
  Release(edge.releases);
  for (const auto& [handle, block] : handles) writer_.Store(HandleWord(handle), block);
}

void MemoryCode::PlaceOutput(const TensorField& field, llvm::Value* view, const Type& type) {
  writer_.Propagate(writer_.CallRuntime(
      "SylvitePlaceOutput", {writer_.context(), writer_.At(writer_.outputs(), field.offset), view,
                             writer_.Get(type.bytes()), writer_.Text(field.name)}));
}

void MemoryCode::RequireDeclared(const Dim& actual, const Dim& declared, const TensorField& field) {
  if (actual == declared) return;
  llvm::Value* extent = writer_.Get(actual);
  writer_.Require(builder_.CreateICmpEQ(extent, writer_.Get(declared)), SYLVITE_BAD_ARGUMENT,
                  field.name, kNotAsDeclared);
}

void MemoryCode::Deliver(const Value* result, size_t port) {
  const TensorField& field = signature_.outputs[port];
  const Place& place = plan_.places.at(result);
  if (field.is_state) {
    // One that is left in an input was updated where it lies.
    if (place.kind != Place::kInput) Copy(InState(field), Address(result), result->type);
    return;
  }
  const auto store = [&](const Dim& dim, const char* member, size_t index) {
    llvm::Value* value = writer_.Get(dim);
    const auto offset =
        field.offset + writer_.OffsetOf(member) + static_cast<int64_t>(index * sizeof(int64_t));
    builder_.CreateStore(value, writer_.At(writer_.outputs(), offset));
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

  if (place.kind == Place::kOutput && place.index == port) return;
  const auto copy = [&] {
    Copy(Address(Place{Place::kOutput, port}), Address(place), result->type);
  };
  if (field.shape) return copy();
  PlaceOutput(field, Address(place), result->type);
  llvm::Value* given = Address(Place{Place::kOutput, port});
  writer_.Branch(builder_.CreateICmpNE(given, Address(place)), copy, [] {});
}

}  // namespace sylvite
