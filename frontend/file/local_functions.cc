#include "frontend/file/local_functions.h"

#include <onnx/onnx_pb.h>

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>

#include "frontend/limits.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using onnx::AttributeProto;
using onnx::FunctionProto;
using onnx::GraphProto;
using onnx::NodeProto;
using Nodes = google::protobuf::RepeatedPtrField<NodeProto>;

constexpr int64_t kOpsetOfIdentity = 21;

void SetOpset(NodeProto& node, int64_t opset) {
  AttributeProto& attribute = *node.add_attribute();
  attribute.set_name(kOpsetAttribute);
  attribute.set_type(AttributeProto::INT);
  attribute.set_i(opset);
}

// Calls `visit` on each name that the graph itself defines.
void ForEachDefinition(const GraphProto& graph, auto visit) {
  for (const auto& input : graph.input()) visit(input.name());
  for (const auto& tensor : graph.initializer()) visit(tensor.name());
  for (const auto& tensor : graph.sparse_initializer()) visit(tensor.values().name());
  for (const NodeProto& node : graph.node()) std::ranges::for_each(node.output(), visit);
}

// Gives names of values that nothing else in the model has.
class Names {
 public:
  void Reserve(const GraphProto& graph) {
    ForEachDefinition(graph, [&](const std::string& name) { uses_.emplace(name, 1); });
    for (const NodeProto& node : graph.node()) {
      for (const AttributeProto& attribute : node.attribute()) {
        if (attribute.has_g()) Reserve(attribute.g());
      }
    }
  }

  std::string Fresh(const std::string& wanted) {
    std::string name = wanted;
    while (!uses_.emplace(name, 1).second) name = std::format("{}_{}", wanted, ++uses_[wanted]);
    return name;
  }

 private:
  std::unordered_map<std::string, int> uses_;
};

// One call: turns the function's nodes into the caller's.
class Call {
 public:
  Call(const NodeProto& node, const FunctionProto& function, Names& names)
      : node_(node),
        function_(function),
        names_(names),
        prefix_((node.name().empty() ? node.op_type() : node.name()) + "/") {}

  Nodes Body() {
    if (node_.input_size() > function_.input_size() ||
        node_.output_size() > function_.output_size()) {
      throw UserError("function {} has {} inputs and {} outputs, but is called with {} and {}",
                      Quote(function_.name()), function_.input_size(), function_.output_size(),
                      node_.input_size(), node_.output_size());
    }
    Scope scope;
    for (int i = 0; i < function_.input_size(); ++i) {
      scope[function_.input(i)] = i < node_.input_size() ? node_.input(i) : "";
    }
    Nodes copies;
    for (int i = 0; i < node_.output_size(); ++i) {
      if (node_.output(i).empty()) continue;
      const auto [bound, is_new] = scope.emplace(function_.output(i), node_.output(i));
      if (is_new) continue;
      NodeProto& copy = *copies.Add();  // Of an input, or of an earlier output.
      copy.set_op_type("Identity");
      copy.add_input(bound->second);
      copy.add_output(node_.output(i));
      SetOpset(copy, kOpsetOfIdentity);
    }
    Nodes body = function_.node();
    for (NodeProto& node : body) Adopt(node, scope);
    body.MergeFrom(copies);
    return body;
  }

 private:
  using Scope = std::map<std::string, std::string>;

  std::string Rename(const std::string& name, Scope& scope) {
    if (name.empty()) return name;
    const auto found = scope.find(name);
    return found != scope.end() ? found->second : scope[name] = names_.Fresh(prefix_ + name);
  }

  // Null if neither the call nor the function gives it.
  const AttributeProto* Forwarded(const std::string& name) const {
    for (const auto* list : {&node_.attribute(), &function_.attribute_proto()}) {
      for (const AttributeProto& attribute : *list) {
        if (attribute.name() == name) return &attribute;
      }
    }
    return nullptr;
  }

  void Adopt(NodeProto& node, Scope& scope) {
    if (!node.name().empty()) node.set_name(prefix_ + node.name());
    for (std::string& name : *node.mutable_input()) name = Rename(name, scope);
    for (std::string& name : *node.mutable_output()) name = Rename(name, scope);
    google::protobuf::RepeatedPtrField<AttributeProto> written;
    written.Swap(node.mutable_attribute());
    for (AttributeProto& attribute : written) {
      if (attribute.ref_attr_name().empty()) {
        if (attribute.has_g()) Adopt(*attribute.mutable_g(), scope);
        *node.add_attribute() = std::move(attribute);
      } else if (const AttributeProto* given = Forwarded(attribute.ref_attr_name())) {
        (*node.add_attribute() = *given).set_name(attribute.name());
      }
    }
    for (const auto& opset : function_.opset_import()) {
      if (CanonicalDomain(opset.domain()) != CanonicalDomain(node.domain())) continue;
      SetOpset(node, opset.version());
      break;
    }
  }

  void Adopt(GraphProto& graph, Scope scope) {
    ForEachDefinition(graph, [&](const std::string& name) { scope.erase(name); });
    auto rename = [&](auto& named) { named.set_name(Rename(named.name(), scope)); };
    std::ranges::for_each(*graph.mutable_input(), rename);
    std::ranges::for_each(*graph.mutable_initializer(), rename);
    for (auto& tensor : *graph.mutable_sparse_initializer()) rename(*tensor.mutable_values());
    for (NodeProto& node : *graph.mutable_node()) Adopt(node, scope);
    std::ranges::for_each(*graph.mutable_output(), rename);
    std::ranges::for_each(*graph.mutable_value_info(), rename);
  }

  const NodeProto& node_;
  const FunctionProto& function_;
  Names& names_;
  std::string prefix_;
};

class Inliner {
 public:
  explicit Inliner(const onnx::ModelProto& model) {
    names_.Reserve(model.graph());
    for (const FunctionProto& function : model.functions()) {
      const Key key = {CanonicalDomain(function.domain()), function.name(), function.overload()};
      if (!functions_.emplace(key, &function).second) {
        throw UserError("function {} is defined twice", Quote(function.name()));
      }
    }
  }

  void Inline(GraphProto& graph) {
    Nodes nodes;
    nodes.Swap(graph.mutable_node());
    Append(nodes, *graph.mutable_node());
  }

 private:
  using Key = std::tuple<std::string, std::string, std::string>;

  void Append(Nodes& nodes, Nodes& result) {
    for (NodeProto& node : nodes) {
      // Before a call is entered, since a graph that it passes belongs to the caller.
      for (AttributeProto& attribute : *node.mutable_attribute()) {
        if (attribute.has_g()) Inline(*attribute.mutable_g());
      }
      const auto found =
          functions_.find({CanonicalDomain(node.domain()), node.op_type(), node.overload()});
      if (found == functions_.end()) {
        *result.Add() = std::move(node);
        continue;
      }
      const FunctionProto& function = *found->second;
      if (!entered_.insert(&function).second) {
        throw UserError("function {} calls itself", Quote(function.name()));
      }
      made_ += function.node_size();
      if (std::ssize(entered_) > kDeepestCall || made_ > kMostNodes) {
        throw UserError("the model's functions nest more than {} deep, or expand to over {} nodes",
                        kDeepestCall, kMostNodes);
      }
      Nodes body = Call(node, function, names_).Body();
      Append(body, result);
      entered_.erase(&function);
    }
  }

  std::map<Key, const FunctionProto*> functions_;
  std::set<const FunctionProto*> entered_;
  Names names_;
  int made_ = 0;
};

}  // namespace

void InlineLocalFunctions(onnx::ModelProto& model) {
  if (!model.functions().empty()) Inliner(model).Inline(*model.mutable_graph());
}

}  // namespace sylvite
