#include "frontend/onnx_value.h"

namespace sylvite {

std::string ToString(ValueKind kind) {
  if (kind.is_map) return kind.is_sequence ? "a sequence of maps" : "a map";
  return std::string(kind.is_optional ? "an optional " : "a ") +
         (kind.is_sequence ? "sequence" : "tensor");
}

std::string InContainer(ValueKind kind, std::string tensor) {
  if (kind.is_map) tensor = "map(" + tensor + ")";
  if (kind.is_sequence) tensor = "seq(" + tensor + ")";
  return kind.is_optional ? "optional(" + tensor + ")" : tensor;
}

SequenceFacts FactsOfShape(const Shape& shape) {
  return {.extents = std::vector<std::optional<Dim>>(shape.begin(), shape.end())};
}

SequenceFacts FactsOfTensors(const Values& tensors) {
  SequenceFacts facts = {.known_empty = true};
  for (const Value* tensor : tensors) facts = JoinFacts(facts, FactsOfShape(tensor->shape()));
  facts.tensors = tensors;
  return facts;
}

SequenceFacts JoinFacts(const SequenceFacts& a, const SequenceFacts& b) {
  if (a.known_empty) return {b.known_empty, b.extents};
  if (b.known_empty) return {false, a.extents};
  if (!a.extents || !b.extents || a.extents->size() != b.extents->size()) return {};
  SequenceFacts both = {false, a.extents};
  for (size_t axis = 0; axis < a.extents->size(); ++axis) {
    if ((*a.extents)[axis] != (*b.extents)[axis]) (*both.extents)[axis].reset();
  }
  return both;
}

void KeepFacts(SequenceFacts& facts, const std::function<bool(const Dim&)>& is_usable) {
  facts.tensors.reset();
  if (!facts.extents) return;
  for (std::optional<Dim>& extent : *facts.extents) {
    if (extent && !is_usable(*extent)) extent.reset();
  }
}

OnnxValue OnnxValue::OfTensor(const Value* tensor) {
  OnnxValue value;
  if (tensor != nullptr) value.parts = {tensor};
  return value;
}

}  // namespace sylvite
