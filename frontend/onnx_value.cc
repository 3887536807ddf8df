#include "frontend/onnx_value.h"

namespace sylvite {

std::string ToString(ValueKind kind) {
  return std::string(kind.is_optional ? "an optional " : "a ") +
         (kind.is_sequence ? "sequence" : "tensor");
}

SequenceFacts JoinFacts(const SequenceFacts& a, const SequenceFacts& b) {
  if (a.known_empty) return b;
  if (b.known_empty) return a;
  if (!a.extents || !b.extents || a.extents->size() != b.extents->size()) return {};
  SequenceFacts both = a;
  for (size_t axis = 0; axis < a.extents->size(); ++axis) {
    if ((*a.extents)[axis] != (*b.extents)[axis]) (*both.extents)[axis].reset();
  }
  return both;
}

void KeepFacts(SequenceFacts& facts, const std::function<bool(const Dim&)>& is_usable) {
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
