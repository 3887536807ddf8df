#pragma once

#include <functional>
#include <optional>
#include <set>
#include <string>

#include "frontend/model.h"
#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// What an importer sees of one ONNX node. The node has passed onnx's checker, and its inputs have
// types that its schema allows.
class NodeContext {
 public:
  NodeContext(const ModelNode& node, Values inputs, Builder& builder)
      : node_(node), inputs_(std::move(inputs)), builder_(builder) {}

  Builder& builder() const { return builder_; }
  int64_t opset() const { return node_.opset; }

  // An optional input that is omitted is null.
  const Value* input(size_t index) const {
    return index < inputs_.size() ? inputs_[index] : nullptr;
  }
  Values& inputs() { return inputs_; }

  size_t output_count() const { return node_.outputs.size(); }
  bool WantsOutput(size_t index) const {
    return index < output_count() && !node_.outputs[index].empty();
  }

  // The attribute, else the schema's default at this opset, else nothing.
  template <typename T>
  std::optional<T> Find(const std::string& name) {
    const Attribute* attribute = Consume(name);
    return attribute != nullptr ? std::optional(std::get<T>(*attribute)) : std::nullopt;
  }
  // For an attribute that the schema requires or gives a default.
  template <typename T>
  T Get(const std::string& name) {
    return Find<T>(name).value();
  }
  // False where the attribute does not exist.
  bool Flag(const std::string& name) { return Find<int64_t>(name).value_or(0) != 0; }
  // For an attribute that cannot affect the result.
  void Ignore(const std::string& name) { Consume(name); }

  // A list of integers that was the attribute `name` in early opsets, and is input `index` in later
  // ones. Null if the node has neither.
  const Value* ListOperand(const std::string& name, size_t index);

  // Throws UserError if the importer has passed over an attribute.
  void RequireAllConsumed() const;

 private:
  const Attribute* Consume(const std::string& name);

  const ModelNode& node_;
  Values inputs_;
  Builder& builder_;
  std::set<std::string> consumed_;
};

// Gives a value for each output up to the last that is wanted. Throws UserError.
using Importer = std::function<Values(NodeContext&)>;

}  // namespace sylvite
