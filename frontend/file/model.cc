#include "frontend/file/model.h"

#include <onnx/checker.h>
#include <onnx/defs/parser.h>
#include <onnx/defs/schema.h>

#include <algorithm>

#include "frontend/file/element_type.h"
#include "frontend/file/local_functions.h"
#include "frontend/file/model_file.h"
#include "frontend/file/model_proto.h"
#include "frontend/file/schemas.h"
#include "frontend/file/tensor_proto.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;
using onnx::AttributeProto;

// onnx appends a dump of the node, which our own prefix makes needless.
std::string FirstLine(std::string_view text) { return Escape(text.substr(0, text.find('\n'))); }

std::vector<DType> AllowedTypes(const onnx::OpSchema::FormalParameter& formal) {
  std::vector<DType> allowed;
  for (const auto& [name, code] : onnx::PrimitiveTypeNameMap::Instance()) {
    const std::optional<DType> dtype = FindOnnxType(code);
    auto is_its_tensor = [tensor = "tensor(" + name + ")"](onnx::DataType type) {
      return type->find(tensor) != std::string::npos;
    };
    if (dtype && std::ranges::any_of(formal.GetTypes(), is_its_tensor)) allowed.push_back(*dtype);
  }
  std::ranges::sort(allowed);
  return allowed;
}

std::vector<ValueKind> AllowedKinds(const onnx::OpSchema::FormalParameter& formal) {
  std::vector<ValueKind> kinds;
  for (onnx::DataType type : formal.GetTypes()) {
    const ValueKind kind = {.is_sequence = type->find("seq(") != std::string::npos,
                            .is_optional = type->starts_with("optional("),
                            .is_map = type->find("map(") != std::string::npos};
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  return kinds;
}

// A deprecated schema refuses every node, though models that use one exist. The schema before it
// allows the same nodes, and if there is none, so does its successor.
const onnx::OpSchema& StandInFor(const onnx::OpSchema& schema) {
  const onnx::OpSchema* earlier =
      Schemas().GetSchema(schema.Name(), schema.SinceVersion() - 1, schema.domain());
  return earlier != nullptr ? *earlier
                            : *onnx::OpSchemaRegistry::Schema(schema.Name(), schema.domain());
}

Declaration::Extent ReadExtent(const onnx::TensorShapeProto::Dimension& dim) {
  if (dim.has_dim_value() && dim.dim_value() >= 0) return dim.dim_value();
  // Exporters write "?" and "-1" for any unknown extent, without meaning that those are equal.
  const std::string& name = dim.dim_param();
  if (name.empty() || name.starts_with('?') || name == "-1") return std::monostate();
  return name;
}

Declaration ReadType(const onnx::TypeProto& proto) {
  Declaration declaration;
  const onnx::TypeProto* held = &proto;
  declaration.kind.is_optional = held->has_optional_type();
  if (declaration.kind.is_optional) held = &held->optional_type().elem_type();
  declaration.kind.is_sequence = held->has_sequence_type();
  if (declaration.kind.is_sequence) held = &held->sequence_type().elem_type();
  declaration.kind.is_map = held->has_map_type();
  if (declaration.kind.is_map) {
    declaration.key_type = FindOnnxType(held->map_type().key_type());
    held = &held->map_type().value_type();
  }
  if (held->value_case() == onnx::TypeProto::VALUE_NOT_SET) return declaration;
  if (!held->has_tensor_type()) {
    declaration.fault = "sparse tensors, and nested sequences and maps, are not supported yet";
    return declaration;
  }
  const onnx::TypeProto::Tensor& type = held->tensor_type();
  if (type.has_shape()) {
    declaration.shape.emplace();
    for (const auto& dim : type.shape().dim()) declaration.shape->push_back(ReadExtent(dim));
  }
  try {
    if (type.elem_type() != 0) declaration.dtype = FromOnnxType(type.elem_type());
  } catch (const UserError& error) {
    declaration.fault = error.what();
  }
  return declaration;
}

Declaration ReadDeclaration(const onnx::ValueInfoProto& proto) {
  Declaration declaration = ReadType(proto.type());
  declaration.name = proto.name();
  return declaration;
}

void NoteDeclaredRanks(const onnx::GraphProto& proto, std::vector<ModelNode>& nodes) {
  std::unordered_map<std::string_view, int> ranks;
  for (const auto* list : {&proto.value_info(), &proto.output()}) {
    for (const onnx::ValueInfoProto& value : *list) {
      const onnx::TypeProto::Tensor& type = value.type().tensor_type();
      if (type.has_shape()) ranks[value.name()] = type.shape().dim_size();
    }
  }
  for (ModelNode& node : nodes) {
    if (node.outputs.empty()) continue;
    if (auto found = ranks.find(node.outputs[0]); found != ranks.end()) {
      node.declared_rank = found->second;
    }
  }
}

// A later opset may have changed any operator.
void RequireKnownOpset(const std::string& domain, int64_t opset) {
  const auto& ranges = onnx::OpSchemaRegistry::DomainToVersionRange::Instance().Map();
  const auto range = ranges.find(domain);
  if (range == ranges.end() || (opset >= 1 && opset <= range->second.second)) return;
  throw UserError("the model uses opset {}{}, but Sylvite knows opsets 1 to {}", opset,
                  domain.empty() ? "" : " of " + domain, range->second.second);
}

class GraphReader {
 public:
  GraphReader(const onnx::ModelProto& model, fs::path source) : source_(std::move(source)) {
    // Before IR version 3 there was one opset, and files did not name it.
    if (model.ir_version() < 3) opsets_[""] = 1;
    for (const auto& opset : model.opset_import()) {
      const std::string domain = CanonicalDomain(opset.domain());
      if (domain.empty()) RequireKnownOpset(domain, opset.version());
      opsets_[domain] = static_cast<int>(opset.version());
    }
    if (opsets_.empty()) throw UserError("the model names no opset; is the file truncated?");
    opsets_.emplace("com.microsoft", 1);  // ONNX Runtime's tools do not always import it.
    checker_.set_ir_version(static_cast<int>(model.ir_version()));
    checker_.set_schema_registry(&Schemas());
  }

  int64_t Opset(const std::string& domain) const {
    auto found = opsets_.find(domain);
    return found == opsets_.end() ? 0 : found->second;
  }

  ModelGraph ReadGraph(onnx::GraphProto& proto) const {
    ModelGraph graph;
    for (auto& tensor : *proto.mutable_initializer()) {
      graph.initializers[tensor.name()] = ReadInitializer(tensor);
      onnx::TensorProto().Swap(&tensor);  // Weights are not held twice.
    }
    for (const auto& tensor : proto.sparse_initializer()) {
      graph.initializers[tensor.values().name()] = ReadInitializer(tensor);
    }
    for (const auto& input : proto.input()) {
      const bool has_default = graph.initializers.contains(input.name());
      (has_default ? graph.inputs_with_defaults : graph.inputs).push_back(ReadDeclaration(input));
    }
    for (const auto& output : proto.output()) graph.outputs.push_back(ReadDeclaration(output));
    for (auto& node : *proto.mutable_node()) graph.nodes.push_back(ReadNode(node));
    NoteDeclaredRanks(proto, graph.nodes);
    return graph;
  }

 private:
  Initializer ReadInitializer(const auto& proto) const {
    try {
      return {ToTensor(proto, source_), ""};
    } catch (const UserError& error) {
      return {Tensor(), error.what()};
    }
  }

  Attribute ReadAttribute(const AttributeProto& proto) const {
    try {
      switch (proto.type()) {
        case AttributeProto::INT:
          return proto.i();
        case AttributeProto::FLOAT:
          return proto.f();
        case AttributeProto::STRING:
          return proto.s();
        case AttributeProto::INTS:
          return std::vector<int64_t>(proto.ints().begin(), proto.ints().end());
        case AttributeProto::FLOATS:
          return std::vector<float>(proto.floats().begin(), proto.floats().end());
        case AttributeProto::STRINGS:
          return std::vector<std::string>(proto.strings().begin(), proto.strings().end());
        case AttributeProto::TENSOR:
          return ToTensor(proto.t(), source_);
        case AttributeProto::TYPE_PROTO:
          return ReadType(proto.tp());
        case AttributeProto::SPARSE_TENSOR:
          return ToTensor(proto.sparse_tensor(), source_);
        default:
          throw UserError("type {} is not supported yet",
                          AttributeProto::AttributeType_Name(proto.type()));
      }
    } catch (const UserError& error) {
      throw UserError("attribute {}: {}", Quote(proto.name()), error.what());
    }
  }

  void ReadBySchema(const onnx::NodeProto& proto, const onnx::OpSchema& schema,
                    ModelNode& node) const {
    for (const AttributeProto& attribute : proto.attribute()) {
      // Neither a tool's private notes nor opset 1's hint about memory changes a result.
      if (attribute.name().starts_with("__") || attribute.name() == "consumed_inputs") continue;
      if (!attribute.has_g()) node.attributes[attribute.name()] = ReadAttribute(attribute);
    }
    (schema.Deprecated() ? StandInFor(schema) : schema).Verify(proto);
    // The checker would want the enclosing scopes for a subgraph, whose nodes are checked singly.
    // It would also refuse a tensor whose data is behind a link, which we have read already.
    auto is_plain = [](const AttributeProto& attribute) {
      return !attribute.has_g() && !attribute.has_t() && !attribute.has_sparse_tensor();
    };
    if (!schema.Deprecated() && std::ranges::all_of(proto.attribute(), is_plain)) {
      onnx::checker::CheckerContext checker = checker_;
      checker.set_opset_imports({{node.domain, static_cast<int>(node.opset)}});
      onnx::checker::check_node(proto, checker, {});
    }
    for (const auto& [name, attribute] : schema.attributes()) {
      if (attribute.default_value.has_type()) {
        node.defaults[name] = ReadAttribute(attribute.default_value);
      }
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const auto& formal = schema.inputs()[std::min(i, schema.inputs().size() - 1)];
      node.input_rules.push_back({formal.GetName(),
                                  formal.GetIsHomogeneous() ? formal.GetTypeStr() : "",
                                  AllowedTypes(formal), AllowedKinds(formal),
                                  formal.GetOption() == onnx::OpSchema::Optional});
    }
  }

  ModelNode ReadNode(onnx::NodeProto& proto) const {
    proto.set_domain(CanonicalDomain(proto.domain()));
    ModelNode node;
    node.name = proto.name();
    node.op_type = proto.op_type();
    node.domain = proto.domain();
    node.opset = Opset(node.domain);
    node.inputs.assign(proto.input().begin(), proto.input().end());
    node.outputs.assign(proto.output().begin(), proto.output().end());
    for (AttributeProto& attribute : *proto.mutable_attribute()) {
      if (attribute.name() == kOpsetAttribute) node.opset = attribute.i();
      if (!attribute.has_g()) continue;
      node.subgraphs.push_back(ReadGraph(*attribute.mutable_g()));
      node.subgraphs.back().attribute = attribute.name();
    }
    const onnx::OpSchema* schema =
        Schemas().GetSchema(node.op_type, static_cast<int>(node.opset), node.domain);
    node.in_standard = schema != nullptr;
    try {
      RequireKnownOpset(node.domain, node.opset);
      if (schema != nullptr) ReadBySchema(proto, *schema, node);
    } catch (const std::runtime_error& error) {  // Ours or the checker's.
      node.fault = FirstLine(error.what());
    }
    return node;
  }

  fs::path source_;
  std::unordered_map<std::string, int> opsets_;
  onnx::checker::CheckerContext checker_;
};

}  // namespace

Model ReadModel(const fs::path& path) {
  onnx::ModelProto proto = ParseModelFile(path);
  return ReadModelProto(proto, fs::absolute(path));
}

Model ReadModelProto(onnx::ModelProto& proto, const fs::path& source) {
  InlineLocalFunctions(proto);
  RequireWithinLimits(proto.graph());
  const GraphReader reader(proto, source);
  return {reader.Opset(""), reader.ReadGraph(*proto.mutable_graph())};
}

}  // namespace sylvite
