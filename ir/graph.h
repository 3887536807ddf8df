#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <variant>
#include <vector>

#include "ir/ops.h"
#include "ir/type.h"

namespace sylvite {

struct Node;

// An SSA value: a node's result or a region's parameter.
struct Value {
  Type type;
  const Node* producer = nullptr;  // Null for a parameter.

  DType dtype() const { return type.dtype; }
  const Shape& shape() const { return type.shape; }
  int rank() const { return type.rank(); }
  // Of its producer.
  const Value* operand(size_t index = 0) const;
  // The producer's attributes if it is a T, else null.
  template <typename T>
  const T* From() const;
};

using Values = std::vector<const Value*>;

// Nodes run in order.
struct Region {
  std::vector<std::unique_ptr<Value>> parameters;
  std::vector<std::unique_ptr<Node>> nodes;
  Values results;

  const Value* AddParameter(Type type);
  // Adds the node as it is, with the result types that InferTypes gives.
  const Node& Append(Op op, Values inputs, std::string origin = "",
                     std::vector<Region> regions = {});
};

struct Node {
  Op op;
  Values inputs;
  std::vector<std::unique_ptr<Value>> outputs;
  std::vector<Region> regions;
  std::string origin;  // The ONNX node that this came from, as errors name it.

  const Value* output() const { return outputs.front().get(); }
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&op);
  }
};

inline const Value* Value::operand(size_t index) const { return producer->inputs[index]; }

template <typename T>
const T* Value::From() const {
  return producer != nullptr ? producer->As<T>() : nullptr;
}

// An input or output as the file and the flags declare it. Passes never change it, so the
// generated header does not depend on what they prove.
struct Port {
  std::string name;
  // Each extent of an input is a constant or a symbol, whose value the caller gives. An output has
  // a shape if the declared one is made of those alone; else it is reported after the call.
  std::optional<Shape> shape;
  // A sequence, an optional or a frame is several tensors: ports in a row, with one name and these
  // roles.
  enum class Role : uint8_t {
    kTensor,
    kPresent,   // One bool. The ports of the optional's tensor or sequence follow.
    kElements,  // A sequence's elements, end to end. Its kLayout follows.
    kLayout,    // i64[length, n]: where each element starts, and its shape.
    kText,      // Strings, as u8[shape..., width]: UTF-8, each filled up with zeros.
    kFrame,     // u8[0, height, width, bytes of a pixel], which only gives a camera frame's size.
    kPixels,    // After it: u8[height, pitch].
    kChroma,    // After those of NV12: u8[rows, pitch].
  };
  Role role = Role::kTensor;
  // For an input that carries state from call to call: the output that gives its next value.
  std::string next_state;
  // For an output of scores: what each position on its last axis stands for.
  std::variant<std::monostate, Ints, std::vector<std::string>> labels;
  // For an output whose rank only the call decides: that rank, and then an extent for each axis
  // that it may have. They are in the body's symbols, and replace the shape of its result.
  std::vector<Dim> late_shape;

  // For state that grows, and for its next value. Its shape is its capacity, and the scalar port
  // called `length` says how much of `axis` is in use. What lies beyond that means nothing.
  struct Growth {
    int64_t axis;
    std::string length;
  };
  std::optional<Growth> growth;
};

// A check on the inputs' symbols alone, made before anything runs.
struct Precondition {
  Check check;
  std::string origin;
};

struct Graph {
  std::vector<Port> inputs;   // One for each of the body's parameters.
  std::vector<Port> outputs;  // One for each of its results.
  // The body may rely on these: its symbols can have narrower ranges than the ports' do.
  std::vector<Precondition> preconditions;
  Region body;
};

inline bool Is(const Value* value, Fn fn) {
  const auto* map = value->From<Map>();
  return map != nullptr && map->fn == fn;
}

// The Slice that takes all of a value, for the caller to narrow.
inline Slice WholeOf(const Value* value) {
  return {Shape(value->rank(), 0), Shape(value->rank(), 1), value->shape()};
}

inline bool IsByte(const Value* value) {
  return value->dtype() == DType::kU8 || value->dtype() == DType::kI8;
}

// Whether the value is an f16 or a bf16 that is cast to f32.
inline bool IsWidenedHalf(const Value* value) {
  return value->From<Cast>() != nullptr && IsHalf(value->operand()->dtype());
}

// The index of the output that gives this input its next value, if it is state.
std::optional<size_t> NextStateOf(const Graph& graph, size_t input);

// Visits each node, and then the nodes of its regions.
void ForEachNode(const Region& region, const std::function<void(const Node&)>& visit);

// The nodes that read each value, at any depth, once for each operand. A region's result counts
// as read by null.
using Users = std::unordered_map<const Value*, std::vector<const Node*>>;
Users FindUsers(const Region& region);

// Whether the node can fail or defines a symbol, and so stays even if its results are unused.
bool HasEffect(const Node& node);

void RemoveDeadNodes(Region& region);

}  // namespace sylvite
