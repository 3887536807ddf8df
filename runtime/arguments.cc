#include "runtime/arguments.h"

#include "runtime/ports.h"

namespace sylvite {
namespace {

struct Span {
  Span(const void* data, size_t bytes) : start(reinterpret_cast<uintptr_t>(data)), bytes(bytes) {}

  bool Overlaps(const Span& other) const {
    return bytes != 0 && other.bytes != 0 &&
           (start - other.start < other.bytes || other.start - start < bytes);
  }

  uintptr_t start;
  size_t bytes;
};

// The inputs and then the outputs of one call.
struct Buffers {
  size_t size() const { return model.input_count + model.output_count; }
  bool IsOutput(size_t i) const { return i >= model.input_count; }
  const sylvite_port& Port(size_t i) const {
    return IsOutput(i) ? *model.outputs[i - model.input_count] : *model.inputs[i];
  }

  __attribute__((noinline)) Span Memory(size_t i) const {
    const sylvite_port& port = Port(i);
    const void* fields = IsOutput(i) ? outputs : inputs;
    if (port.field == SYLVITE_FIELD_POINTER) {
      return {FieldAt<void*>(fields, port.offset),
              CappedSize(BytesOf(port, CountOf(model, port, inputs)))};
    }
    const auto& tensor = FieldAt<sylvite_tensor>(fields, port.offset);
    return {tensor.data, AsksForView(context, tensor) ? 0 : tensor.capacity};
  }

  // What is wrong with buffer i, or null.
  const char* Fault(size_t i) const {
    const sylvite_port& port = Port(i);
    if (port.field == SYLVITE_FIELD_POINTER && CountOf(model, port, inputs) > kMaxElements) {
      return "it has more than 2147483647 elements";
    }
    if (port.field == SYLVITE_FIELD_POINTER &&
        BytesOf(port, CountOf(model, port, inputs)) > SIZE_MAX) {
      return "it is larger than the address space";
    }
    const Span memory = Memory(i);
    if (memory.bytes == 0) return nullptr;
    if (memory.start == 0) return "its pointer is null";
    if ((memory.start & (BytesOf(port, 1) - 1)) != 0) return "it is not aligned for its type";
    if (memory.Overlaps({context.workspace, context.workspace_bytes})) {
      return "it overlaps the workspace";
    }
    for (size_t other = 0; (IsOutput(i) || model.reuses_inputs != 0) && other < i; ++other) {
      if (memory.Overlaps(Memory(other))) return "it overlaps an input or another output";
    }
    return nullptr;
  }

  const sylvite_context& context;
  const sylvite_model& model;
  const void* inputs;
  const void* outputs;
};

}  // namespace

sylvite_status CheckDimensions(sylvite_context& context, const sylvite_model& model,
                               const void* inputs) {
  for (size_t i = 0; i < model.dimension_count; ++i) {
    const sylvite_dimension& dimension = *model.dimensions[i];
    const int64_t value = FieldAt<int64_t>(inputs, dimension.offset);
    if (value < dimension.min || value > dimension.max) {
      return Fail(context, SYLVITE_BAD_ARGUMENT, dimension.name,
                  "the dimension is outside the range that the model was compiled for");
    }
  }
  return SYLVITE_OK;
}

sylvite_status CheckBuffers(sylvite_context& context, const sylvite_model& model,
                            const void* inputs, const void* outputs) {
  if (context.workspace == nullptr && context.workspace_bytes != 0) {
    return Fail(context, SYLVITE_BAD_ARGUMENT, "", "the workspace is null");
  }
  if (reinterpret_cast<uintptr_t>(context.workspace) % SYLVITE_WORKSPACE_ALIGNMENT != 0) {
    return Fail(context, SYLVITE_BAD_ARGUMENT, "", "the workspace is not aligned to 64 bytes");
  }
  const Buffers buffers{context, model, inputs, outputs};
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (const char* fault = buffers.Fault(i)) {
      return Fail(context, SYLVITE_BAD_ARGUMENT, buffers.Port(i).name, fault);
    }
  }
  return SYLVITE_OK;
}

bool AsksForView(const sylvite_context& context, const sylvite_tensor& tensor) {
  const uintptr_t offset =
      reinterpret_cast<uintptr_t>(tensor.data) - reinterpret_cast<uintptr_t>(context.workspace);
  // A view has no capacity. An empty one may lie at the workspace's very end.
  return tensor.data == nullptr || (tensor.capacity == 0 && offset <= context.workspace_bytes);
}

}  // namespace sylvite
