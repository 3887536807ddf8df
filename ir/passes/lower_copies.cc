#include "ir/passes/lower_copies.h"

#include "ir/passes/groups.h"
#include "ir/rewrite.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

// Below this, one pass over everything costs less than a kernel for each border.
constexpr int64_t kFewestSkipped = 1 << 14;

const Value* LowerPad(Builder& builder, const Pad& pad, const Value* input, const Value* filler) {
  Shape shape = input->shape();
  for (size_t i = 0; i < shape.size(); ++i) shape[i] = pad.before[i] + shape[i] + pad.after[i];
  if (shape == input->shape()) return input;
  const Value* memory = builder.Emit(Uninitialized{{input->dtype(), shape}}, {});
  auto fill = [&](size_t axis, const Dim& start, const Dim& extent) {
    if (extent == 0) return;
    std::vector<Dim> starts(shape.size(), 0);
    Shape part = shape;
    starts[axis] = start;
    part[axis] = extent;
    memory = builder.Emit(Insert{starts}, {memory, builder.BroadcastTo(filler, part)});
  };
  if (input->type.count().constant().value_or(0) < kFewestSkipped) {
    fill(0, 0, shape[0]);
  } else {
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      fill(axis, 0, pad.before[axis]);
      fill(axis, pad.before[axis] + input->shape()[axis], pad.after[axis]);
    }
  }
  return builder.Emit(Insert{pad.before}, {memory, input});
}

// Writes the parts of an old Concat into `memory`, from `starts` on. One that is a Concat in turn,
// and is needed nowhere else, is not put together first.
const Value* InsertParts(Builder& builder, const Node& concat, const Value* memory,
                         std::vector<Dim> starts, Users& users, const Copies& copy) {
  const int64_t axis = concat.As<Concat>()->axis;
  for (const Value* part : concat.inputs) {
    memory = part->From<Concat>() != nullptr && users[part].size() == 1
                 ? InsertParts(builder, *part->producer, memory, starts, users, copy)
                 : builder.Emit(Insert{starts}, {memory, copy(part)});
    starts[axis] = starts[axis] + part->shape()[axis];
  }
  return memory;
}

// Pads `input` so that every tap lies inside it, and takes the padding out of `sliding`.
const Value* PadForSliding(Builder& builder, Sliding& sliding, const Shape& taps,
                           const Value* input, Fn combine, const std::optional<Dim>& padding = {}) {
  const Pad pad = TakePadding(sliding, taps, input->shape());
  const bool is_widened = combine == Fn::kAdd && input->dtype() == DType::kI32 &&
                          input->producer != nullptr && IsWidening(*input->producer);
  const Value* stored = is_widened ? input->operand() : input;
  const Value* filler =
      padding ? builder.Scalar(stored->dtype(), static_cast<double>(padding->offset()))
              : builder.Literal(Identity(combine, stored->dtype()));
  const Value* padded = LowerPad(builder, pad, stored, filler);
  return builder.Emit(Cast{input->dtype()}, {padded});
}

// A kernel supplies padding by reading the nearest element and discarding it, so there must be one.
bool MayLackElements(const Value* input) {
  for (int axis = 1; axis + 1 < input->rank(); ++axis) {
    if (!ProvablyAtMost(1, input->shape()[axis])) return true;
  }
  return false;
}

const Value* Lower(Builder& builder, const Node& node, const Values& inputs) {
  if (const auto* pad = node.As<Pad>()) return LowerPad(builder, *pad, inputs[0], inputs[1]);
  if (node.As<Conv>() != nullptr &&
      ((!IsDepthwise(node) && !node.As<Conv>()->padding) || MayLackElements(inputs[0]))) {
    Conv conv = *node.As<Conv>();
    const Value* padded =
        PadForSliding(builder, conv.sliding, TapsOf(node), inputs[0], Fn::kAdd, conv.padding);
    return builder.Emit(conv, {padded, inputs[1]});
  }
  if (node.As<Window>() != nullptr && MayLackElements(inputs[0])) {
    Window window = *node.As<Window>();
    const Value* padded =
        PadForSliding(builder, window.sliding, window.taps, inputs[0], window.combine);
    return builder.Emit(window, {padded});
  }
  return nullptr;
}

}  // namespace

Graph LowerCopies(const Graph& graph) {
  Users users = FindUsers(graph.body);
  return RewriteFar(
      graph, [&](Builder& builder, const Node& node, const Values& inputs, const Copies& copy) {
        const Value* lowered =
            node.As<Concat>() == nullptr
                ? Lower(builder, node, inputs)
                : InsertParts(builder, node, builder.Emit(Uninitialized{node.output()->type}, {}),
                              Shape(node.output()->rank(), 0), users, copy);
        return lowered != nullptr ? std::optional(Values{lowered}) : std::nullopt;
      });
}

}  // namespace sylvite
