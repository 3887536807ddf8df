#include "frontend/ops/control/optional.h"

#include "frontend/ops/control/importers.h"
#include "frontend/ops/control/sequence_parts.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/merge.h"
#include "support/error.h"

namespace sylvite {
namespace {

// What an empty optional holds in place of a value.
OnnxValue StandIn(Builder& b, const Declaration& type) {
  if (!type.fault.empty()) throw UserError("{}", type.fault);
  if (!type.dtype || type.kind.is_optional) {
    throw UserError("type must be a tensor or a sequence, with an element type");
  }
  if (type.kind.is_sequence) return MakeSequence(b, *type.dtype, {}).ToValue();
  Shape shape;
  for (const auto& extent : type.shape.value_or(std::vector<Declaration::Extent>())) {
    const auto* number = std::get_if<int64_t>(&extent);
    shape.emplace_back(number != nullptr ? *number : 0);
  }
  return OnnxValue::OfTensor(Zeros(b, {*type.dtype, shape}));
}

}  // namespace

OnnxValue MakeOptional(const Value* present, OnnxValue value) {
  value.kind.is_optional = true;
  value.parts.insert(value.parts.begin(), present);
  return value;
}

OnnxValue RequirePresent(Builder& b, OnnxValue value) {
  if (!value.kind.is_optional) return value;
  RequireAll(b, value.parts[0], "the optional is empty");
  value.kind.is_optional = false;
  value.parts.erase(value.parts.begin());
  return value;
}

Values ImportOptional(NodeContext& node) {
  Builder& b = node.builder();
  const std::optional<Declaration> type = node.Find<Declaration>("type");
  const bool present = !node.values().empty() && node.values()[0].exists();
  if (!present && !type) throw UserError("it needs an input or the attribute type");
  return node.SetOutputs({MakeOptional(b.IntScalar(DType::kBool, present),
                                       present ? node.values()[0] : StandIn(b, *type))});
}

Values ImportOptionalHasElement(NodeContext& node) {
  const OnnxValue value = node.values().empty() ? OnnxValue() : node.values()[0];
  if (value.kind.is_optional) return {value.parts[0]};
  return {node.builder().IntScalar(DType::kBool, value.exists())};
}

Values ImportOptionalGetElement(NodeContext& node) {
  return node.SetOutputs({RequirePresent(node.builder(), node.values()[0])});
}

}  // namespace sylvite
