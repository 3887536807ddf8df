#include "frontend/ops/text/string_flow.h"

#include <algorithm>
#include <map>
#include <utility>

#include "frontend/faults.h"
#include "frontend/file/element_type.h"
#include "frontend/ops/text/importers.h"
#include "frontend/ops/text/strings.h"
#include "ir/math/formula.h"
#include "support/error.h"

namespace sylvite {
namespace {

bool HasStrings(const OnnxValue& value) {
  return value.exists() && value.dtype() == DType::kString;
}

const Value*& RowsOf(OnnxValue& value) { return value.parts[value.kind.is_optional ? 1 : 0]; }

template <typename T>
const T* FindAttribute(const ModelNode& node, const std::string& name) {
  const auto found = node.attributes.find(name);
  return found == node.attributes.end() ? nullptr : std::get_if<T>(&found->second);
}

bool MakesStrings(const ModelNode& node) {
  if (node.op_type == "Cast") {
    const auto* to = FindAttribute<int64_t>(node, "to");
    return to != nullptr && FindOnnxType(*to) == DType::kString;
  }
  if (node.op_type != "Constant") return false;
  return std::ranges::any_of(node.attributes, [](const auto& attribute) {
    const auto* tensor = std::get_if<Tensor>(&attribute.second);
    return attribute.first.starts_with("value_string") ||
           (tensor != nullptr && tensor->dtype() == DType::kString);
  });
}

bool DoesArithmetic(const ModelNode& node) {
  auto differs = [&](const std::string& name, std::string_view plain) {
    const auto* value = FindAttribute<std::string>(node, name);
    return value != nullptr && *value != plain;
  };
  if (node.op_type == "Resize" || node.op_type == "Upsample") return differs("mode", "nearest");
  return node.op_type == "Col2Im" || node.op_type == "GridSample" || differs("reduction", "none");
}

const Importer* FindSubstitute(const ModelNode& node, const OnnxValues& inputs) {
  static const std::map<std::string_view, Importer> importers = {
      {"Cast", ImportStringCast},         {"CastLike", ImportStringCast},
      {"Constant", ImportStringConstant}, {"Equal", ImportStringEqual},
      {"NonZero", ImportStringNonZero},   {"StringConcat", ImportStringConcat},
      {"Unique", ImportStringUnique},
  };
  if (!node.domain.empty()) return nullptr;
  if (std::ranges::none_of(inputs, HasStrings) && !MakesStrings(node)) return nullptr;
  if (DoesArithmetic(node)) throw Unsupported("it would do arithmetic on strings");
  const auto found = importers.find(node.op_type);
  return found == importers.end() ? nullptr : &found->second;
}

// Gives the one table that the values have afterwards, or null if none has strings.
const Value* MergeTables(Builder& b, OnnxValues& values) {
  Values tables;
  std::map<const Value*, Dim> first_rows;
  Dim rows = 0;
  Dim width = 0;
  for (const OnnxValue& value : values) {
    if (!HasStrings(value) || !first_rows.emplace(value.table, rows).second) continue;
    tables.push_back(value.table);
    rows = rows + value.table->shape()[0];
    width = Max(width, value.table->shape()[1]);
  }
  if (tables.size() < 2) return tables.empty() ? nullptr : tables[0];

  for (const Value*& table : tables) table = Widened(b, table, width);
  const Value* merged = b.Emit(Concat{0}, tables);
  for (OnnxValue& value : values) {
    if (!HasStrings(value)) continue;
    const Formula first(b, b.DimScalar(first_rows.at(std::exchange(value.table, merged))));
    RowsOf(value) = (Formula(b, RowsOf(value)).As(DType::kI64) + first).As(DType::kString).value();
    value.sequence.tensors.reset();
  }
  return merged;
}

}  // namespace

// The elements keep the type string, a byte each, since the importer passes on nothing but types.
void ExposeText(Builder& b, OnnxValue& value) {
  if (!HasStrings(value)) return;
  const Formula text(b, TextOf(b, RowsOf(value), std::exchange(value.table, nullptr)));
  RowsOf(value) = text.To(DType::kI64).As(DType::kString).value();
  value.sequence.tensors.reset();
}

void HideText(Builder& b, OnnxValue& value) {
  if (!HasStrings(value)) return;
  const OnnxValue strings =
      FromText(b, Formula(b, RowsOf(value)).As(DType::kI64).To(DType::kU8).value());
  RowsOf(value) = strings.tensor();
  value.table = strings.table;
}

StringFlow::StringFlow(const ModelNode& node, const OnnxValues& inputs)
    : node_(node),
      substitute_(FindSubstitute(node, inputs)),
      sees_text_(node.op_type == "If" || node.op_type == "Loop" || node.op_type == "Scan") {}

OnnxValues StringFlow::ToImporter(Builder& b, OnnxValues inputs) {
  if (sees_text_) return FromSubgraph(b, std::move(inputs));
  if (substitute_ == nullptr && node_.domain != "ai.onnx.ml") table_ = MergeTables(b, inputs);
  return inputs;
}

OnnxValues StringFlow::FromImporter(Builder& b, OnnxValues outputs) const {
  for (OnnxValue& value : outputs) {
    if (!HasStrings(value) || value.table != nullptr) continue;
    if (sees_text_) {
      HideText(b, value);
    } else {
      // With no strings among its inputs, a node can make only empty ones.
      value.table = table_ != nullptr ? table_ : b.Literal(Tensor(DType::kU8, {1, 1}));
    }
  }
  return outputs;
}

OnnxValues StringFlow::FromSubgraph(Builder& b, OnnxValues outputs) const {
  for (OnnxValue& value : outputs) {
    if (!HasStrings(value)) continue;
    if (sees_text_) {
      ExposeText(b, value);
    } else if (node_.op_type == "SequenceMap" && value.table != table_) {
      throw Unsupported(
          "a body that gives strings other than those of its inputs is not supported");
    }
  }
  return outputs;
}

}  // namespace sylvite
