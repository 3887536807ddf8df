#include "frontend/file/function_body.h"

#include <onnx/defs/attr_proto_util.h>
#include <onnx/defs/schema.h>

#include <algorithm>
#include <type_traits>

#include "frontend/faults.h"
#include "frontend/file/element_type.h"
#include "frontend/file/model_proto.h"
#include "frontend/file/schemas.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// The body is inlined as a model's own function is, and needs a domain for that.
constexpr char kBodyDomain[] = "sylvite.body";

const onnx::OpSchema* FindSchema(const std::string& domain, const std::string& op_type,
                                 int64_t opset) {
  return Schemas().GetSchema(op_type, static_cast<int>(opset), domain);
}

// A body is read at the opset that it was written for. That may be later than the node's, since
// onnx has given bodies to old schemas.
int ChooseVersion(const std::vector<int>& versions, int64_t opset) {
  const auto later = std::ranges::upper_bound(versions, opset);
  return later == versions.begin() ? *later : *(later - 1);
}

onnx::AttributeProto ToProto(const std::string& name, const Attribute& attribute) {
  return std::visit(
      [&]<typename T>(const T& value) -> onnx::AttributeProto {
        if constexpr (std::is_same_v<T, Tensor> || std::is_same_v<T, Declaration>) {
          throw InternalError("an operator with the attribute {} needs a row in the table", name);
        } else {
          return onnx::MakeAttribute(name, value);
        }
      },
      attribute);
}

onnx::TypeProto TypeOf(const OnnxValue& value) {
  onnx::TypeProto proto;
  const Value* tensor = value.tensor();
  if (tensor == nullptr) return proto;
  onnx::TypeProto::Tensor& type = *proto.mutable_tensor_type();
  for (int code = 1; code <= onnx::TensorProto::DataType_MAX; ++code) {
    if (FindOnnxType(code) == tensor->dtype()) type.set_elem_type(code);
  }
  onnx::TensorShapeProto& shape = *type.mutable_shape();
  for (const Dim& extent : tensor->shape()) {
    onnx::TensorShapeProto::Dimension& dim = *shape.add_dim();
    if (const auto number = extent.constant()) dim.set_dim_value(*number);
  }
  return proto;
}

onnx::FunctionProto BodyOf(const ModelNode& node, const onnx::NodeProto& call,
                           const OnnxValues& inputs) {
  const onnx::OpSchema& schema = *FindSchema(node.domain, node.op_type, node.opset);
  if (!schema.HasContextDependentFunction()) {
    return *schema.GetFunction(ChooseVersion(schema.function_opset_versions(), node.opset));
  }
  std::vector<onnx::TypeProto> types;
  for (const OnnxValue& input : inputs) types.push_back(TypeOf(input));
  const int version = ChooseVersion(schema.context_dependent_function_opset_versions(), node.opset);
  onnx::FunctionProto body;
  if (!schema.BuildContextDependentFunction(onnx::FunctionBodyBuildContextImpl(call, types), body,
                                            version)) {
    const std::string list = CommaList(inputs, [](const OnnxValue& input) {
      return input.tensor() != nullptr ? ToString(input.tensor()->type) : "none";
    });
    throw Unsupported("ONNX's definition does not cover these attributes with the inputs {}", list);
  }
  return body;
}

// Adds the node to an empty graph, whose inputs and outputs become the node's.
onnx::NodeProto& AddCall(const ModelNode& node, onnx::GraphProto& graph) {
  onnx::NodeProto& call = *graph.add_node();
  call.set_op_type(node.op_type);
  call.set_domain(kBodyDomain);
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    call.add_input(node.inputs[i].empty() ? "" : std::format("input {}", i));
    if (!node.inputs[i].empty()) graph.add_input()->set_name(*call.input().rbegin());
  }
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    call.add_output(node.outputs[i].empty() ? "" : std::format("output {}", i));
    if (!node.outputs[i].empty()) graph.add_output()->set_name(*call.output().rbegin());
  }
  std::map<std::string, Attribute> attributes = node.attributes;
  attributes.insert(node.defaults.begin(), node.defaults.end());
  for (const auto& [name, value] : attributes) *call.add_attribute() = ToProto(name, value);
  return call;
}

}  // namespace

bool HasFunctionBody(const std::string& domain, const std::string& op_type, int64_t opset) {
  const onnx::OpSchema* schema = FindSchema(domain, op_type, opset);
  return schema != nullptr && (schema->HasFunction() || schema->HasContextDependentFunction());
}

ModelGraph ExpandFunctionBody(const ModelNode& node, const OnnxValues& inputs) {
  Ensure(node.subgraphs.empty(), "an operator with a subgraph needs a row in the table");
  onnx::ModelProto model;
  model.set_ir_version(onnx::IR_VERSION);
  const onnx::NodeProto& call = AddCall(node, *model.mutable_graph());
  onnx::FunctionProto& body = *model.add_functions();
  body = BodyOf(node, call, inputs);
  body.set_name(node.op_type);
  body.set_domain(kBodyDomain);
  *model.mutable_opset_import() = body.opset_import();
  ModelGraph graph = ReadModelProto(model, {}).graph;
  graph.attribute = "its definition";
  return graph;
}

}  // namespace sylvite
