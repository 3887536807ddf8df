#include "frontend/ops/microsoft/parts.h"

#include "frontend/faults.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite::microsoft {

Values ConvertEach(Builder& b, Values values, DType stored) {
  for (const Value*& value : values) value = Convert(b, value, stored);
  return values;
}

const Value* Delegate(NodeContext& node, const Importer& importer, const Values& inputs,
                      const std::map<std::string, Attribute>& attributes) {
  const ModelNode standard = {.opset = 20, .outputs = {"result"}, .attributes = attributes};
  OnnxValues values;
  for (const Value* input : inputs) values.push_back(OnnxValue::OfTensor(input));
  NodeContext context(standard, values, node.builder(), node.surroundings());
  return importer(context)[0];
}

const Value* WithRank(const Value* value, int rank, std::string_view what) {
  if (value == nullptr) throw UserError("{} is missing", what);
  RequireExactRank(value, rank, what);
  return value;
}

void Refuse(bool is_used, std::string_view what) {
  if (is_used) throw Unsupported("{} is not supported", what);
}

const Value* LookUp(Builder& b, const Value* table, const Value* ids) {
  const Dim rows = table->shape()[0];
  const Formula id = Formula(b, ids).To(DType::kI64);
  RequireIndices(b, Select(id < 0, DimAs(b, rows, DType::kI64), id).value(), rows);
  return Take(b, table, 0, ids);
}

}  // namespace sylvite::microsoft
