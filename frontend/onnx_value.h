#pragma once

// The IR has only tensors. An ONNX sequence or optional is a few of them, which control flow and
// ports treat like any others.

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

struct ValueKind {
  bool is_sequence = false;
  bool is_optional = false;
  bool is_map = false;  // With `is_sequence`, a sequence of maps.
  bool operator==(const ValueKind&) const = default;
};

std::string ToString(ValueKind kind);  // As in "an optional sequence".
// As in "optional(seq(f32[2]))", where `tensor` is "f32[2]".
std::string InContainer(ValueKind kind, std::string tensor);

// For each axis, its extent if that is known when compiling.
using KnownExtents = std::vector<std::optional<Dim>>;

// What is known of a sequence when compiling. Its element type is that of its elements' part.
struct SequenceFacts {
  bool known_empty = false;
  // If all elements have one rank: for each axis, the extent if they share that too.
  std::optional<KnownExtents> extents;
  // The elements themselves, where each is a value in scope.
  std::optional<Values> tensors;
  bool operator==(const SequenceFacts&) const = default;
};

SequenceFacts FactsOfShape(const Shape& shape);  // That of every element.
SequenceFacts FactsOfTensors(const Values& tensors);

// What holds of a sequence that comes by either of two paths. Joining again and again must settle.
SequenceFacts JoinFacts(const SequenceFacts& a, const SequenceFacts& b);
// Drops what is stated in terms that `is_usable` refuses, such as the symbols of a finished region.
// The `tensors` always go.
void KeepFacts(SequenceFacts& facts, const std::function<bool(const Dim&)>& is_usable);

struct OnnxValue {
  ValueKind kind;
  // A tensor is itself, and a sequence is its elements and their layout: see Port::Role. An
  // optional has a scalar bool before those. A map is its values and then its keys. A sequence of
  // maps is a matrix of values, whose `labels` are the keys. A value that is omitted has no parts.
  Values parts;
  SequenceFacts sequence;
  // u8[rows, width], if there are strings among the parts: each of those is the number of a row.
  const Value* table = nullptr;
  decltype(Port::labels) labels;
  // Only for a tensor whose rank is decided during the call: each rank that it may have, the
  // highest first. ops/late_rank.h says what its parts are.
  std::map<int64_t, KnownExtents, std::greater<>> late_ranks;

  static OnnxValue OfTensor(const Value* tensor);  // Null gives an omitted value.

  bool exists() const { return !parts.empty(); }
  bool is_late() const { return !late_ranks.empty(); }
  // Null unless this is a plain tensor.
  const Value* tensor() const {
    return exists() && kind == ValueKind() && !is_late() ? parts[0] : nullptr;
  }
  DType dtype() const { return parts[kind.is_optional ? 1 : 0]->dtype(); }
};

using OnnxValues = std::vector<OnnxValue>;

}  // namespace sylvite
