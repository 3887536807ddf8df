// Operators of any type that must look into strings, or that make them.

#include "frontend/file/element_type.h"
#include "frontend/file/string_tensor.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/tensor/importers.h"
#include "frontend/ops/text/importers.h"
#include "frontend/ops/text/strings.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Whether `combine` holds along the width.
const Value* OverWidth(Fn combine, Formula truths) {
  const Value* bytes = truths.value();
  Builder& b = truths.builder();
  return b.Emit(Reshape{StringShape(bytes)}, {b.Emit(Reduce{combine, bytes->rank() - 1}, {bytes})});
}

}  // namespace

Values ImportStringCast(NodeContext& node) {
  node.Ignore("saturate");
  node.Ignore("round_mode");
  const DType to =
      node.input(1) != nullptr ? node.input(1)->dtype() : FromOnnxType(node.Get<int64_t>("to"));
  return node.SetOutputs({ConvertValue(node.builder(), node.values()[0], to)});
}

Values ImportStringConstant(NodeContext& node) {
  std::vector<Tensor> given;
  for (const char* name : {"value", "sparse_value"}) {
    if (auto value = node.Find<Tensor>(name)) given.push_back(*value);
  }
  if (auto value = node.Find<std::string>("value_string")) {
    given.push_back(MakeStrings({}, {*value}));
  }
  if (auto values = node.Find<std::vector<std::string>>("value_strings")) {
    given.push_back(MakeStrings(*values));
  }
  if (given.size() != 1) throw UserError("it needs one value, but has {}", given.size());
  return node.SetOutputs({LiteralValue(node.builder(), given[0])});
}

Values ImportStringEqual(NodeContext& node) {
  Builder& b = node.builder();
  b.BroadcastShapes({node.input(0)->shape(), node.input(1)->shape()});
  const Value* left = TextOf(b, node.values()[0]);
  const Value* right = TextOf(b, node.values()[1]);
  const Dim width = Max(left->shape().back(), right->shape().back());
  return {OverWidth(
      Fn::kMin, Formula(b, b.Apply(Fn::kEq, {Widened(b, left, width), Widened(b, right, width)})))};
}

Values ImportStringNonZero(NodeContext& node) {
  const Formula text(node.builder(), TextOf(node.builder(), node.values()[0]));
  node.inputs()[0] = OverWidth(Fn::kMax, text.To(DType::kBool));
  return ImportNonZero(node);
}

Values ImportStringUnique(NodeContext& node) {
  Builder& b = node.builder();
  const OnnxValue& x = node.values()[0];
  const Dim count = x.tensor()->type.count();
  // The strings' ranks in byte order stand in for them.
  const Value* text = Formula(b, TextOf(b, x)).To(DType::kU32).value();
  const Type list = {DType::kI64, {count}};
  const Routine rank{"SylviteUnique32",
                     {count, text->shape().back(), 1, 0},
                     {list, list, list, {DType::kI64, {}}, {DType::kU32, {count, 4}}}};
  const Values found = b.EmitAll(rank, {text});
  node.inputs()[0] = b.Emit(Reshape{x.tensor()->shape()}, {found[1]});

  OnnxValues outputs = node.Outputs(ImportUnique(node));
  const Value* places = Take(b, found[0], 0, outputs[0].tensor());
  outputs[0] = WithTableOf(x, Take(b, b.Emit(Reshape{{count}}, {x.tensor()}), 0, places));
  return node.SetOutputs(outputs);
}

}  // namespace sylvite
