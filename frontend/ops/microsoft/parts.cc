#include "frontend/ops/microsoft/parts.h"

#include "frontend/faults.h"
#include "frontend/ops/indices.h"
#include "ir/error.h"
#include "ir/math.h"

namespace sylvite::microsoft {

DType Widen(NodeContext& node, size_t index) {
  const DType stored = node.input(index)->dtype();
  for (const Value*& input : node.inputs()) {
    if (input != nullptr && IsStorageOnly(input->dtype())) {
      input = Convert(node.builder(), input, DType::kF32);
    }
  }
  return stored;
}

Values Narrow(Builder& b, Values values, DType stored) {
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
  if (value->rank() != rank) {
    throw UserError("{} has the shape {}, but needs a rank of {}", what, ToString(value->shape()),
                    rank);
  }
  return value;
}

const Value* WithShape(Builder& b, const Value* value, const Shape& shape, std::string_view what) {
  if (value == nullptr) throw UserError("{} is missing", what);
  return b.Conform(value, shape,
                   std::format("{} has the shape {}, but needs {}", what, ToString(value->shape()),
                               ToString(shape)));
}

void RequireAll(Formula holds, std::string_view otherwise) {
  Builder& b = holds.builder();
  const Value* flags = holds.To(DType::kI32).value();
  flags = b.Emit(Reshape{{flags->type.count()}}, {flags});
  const Value* least = b.Emit(Reshape{{}}, {b.Emit(Reduce{Fn::kMin, 0}, {flags})});
  RequireTrue(b, (0 < Formula(b, least)).value(), otherwise);
}

int64_t ReadCount(NodeContext& node, const std::string& name) {
  const auto count = node.Get<int64_t>(name);
  if (count < 1 || count > kMaxDim) throw UserError("{} is {}, but must be a count", name, count);
  return count;
}

void Refuse(bool is_used, std::string_view what) {
  if (is_used) throw Unsupported("{} is not supported", what);
}

const Value* Part(Builder& b, const Value* value, int axis, const Dim& start, const Dim& length) {
  Slice slice{Shape(value->rank(), 0), Shape(value->rank(), 1), value->shape()};
  slice.starts[axis] = start;
  slice.shape[axis] = length;
  return b.Emit(slice, {value});
}

Formula Positions(Builder& b, const Dim& count, int axis, int rank) {
  return {b, AlongAxis(b, b.Emit(Iota{count}, {}), axis, rank)};
}

const Value* LookUp(Builder& b, const Value* table, const Value* ids) {
  const Dim rows = table->shape()[0];
  const Formula id = Formula(b, ids).To(DType::kI64);
  RequireIndices(b, Select(id < 0, DimAs(b, rows, DType::kI64), id).value(), rows);
  return Take(b, table, 0, ids);
}

}  // namespace sylvite::microsoft
