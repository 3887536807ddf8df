#include "frontend/node_context.h"

#include "frontend/faults.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {

NodeContext::NodeContext(const ModelNode& node, OnnxValues inputs, Builder& builder,
                         Surroundings& surroundings)
    : node_(node), values_(std::move(inputs)), builder_(builder), surroundings_(surroundings) {
  for (const OnnxValue& value : values_) inputs_.push_back(value.tensor());
}

Values NodeContext::SetOutputs(OnnxValues outputs) {
  outputs_ = std::move(outputs);
  return {};
}

OnnxValues NodeContext::Outputs(const Values& returned) const {
  OnnxValues outputs = outputs_;
  for (const Value* tensor : returned) outputs.push_back(OnnxValue::OfTensor(tensor));
  return outputs;
}

const ModelGraph* NodeContext::FindSubgraph(const std::string& attribute) const {
  const auto found = std::ranges::find(node_.subgraphs, attribute, &ModelGraph::attribute);
  return found == node_.subgraphs.end() ? nullptr : &*found;
}

const ModelGraph& NodeContext::Subgraph(const std::string& attribute) const {
  if (const ModelGraph* graph = FindSubgraph(attribute)) return *graph;
  throw InternalError("the checker let a node go without its graph {}", attribute);
}

OnnxValues NodeContext::ImportSubgraph(const std::string& attribute, Builder& builder,
                                       const OnnxValues& arguments) const {
  return surroundings_.Import(Subgraph(attribute), builder, arguments, surroundings_.premises());
}

const Attribute* NodeContext::Consume(const std::string& name) {
  consumed_.insert(name);
  for (const auto* source : {&node_.attributes, &node_.defaults}) {
    if (auto found = source->find(name); found != source->end()) return &found->second;
  }
  return nullptr;
}

const Value* NodeContext::ListOperand(const std::string& name, size_t index) {
  const std::optional<Ints> list = Find<Ints>(name);
  if (!list) return input(index);
  return builder_.Literal(Tensor::FromInts(DType::kI64, {std::ssize(*list)}, *list));
}

void NodeContext::RequireAllConsumed() const {
  for (const auto& [name, value] : node_.attributes) {
    if (!consumed_.contains(name)) {
      throw Unsupported("attribute {} is not supported yet", Quote(name));
    }
  }
}

}  // namespace sylvite
