#pragma once

// An ONNX file as plain structs, so that only the code that reads it includes protobuf. A part that
// is wrong or unsupported carries a `fault`, which lets one report name them all.

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "frontend/onnx_value.h"
#include "ir/tensor.h"
#include "ir/type.h"

namespace sylvite {

// A graph's input or output, or an attribute that is a type.
struct Declaration {
  // A number, a name, or neither.
  using Extent = std::variant<std::monostate, int64_t, std::string>;

  std::string name;
  ValueKind kind;
  std::optional<DType> dtype;  // This and the shape are those of its tensors.
  std::optional<std::vector<Extent>> shape;
  std::string fault;
  std::optional<DType> key_type;  // Of a map.
  std::string subscript;          // Of an output: the part that --outputs asks for, as in ":,-1:".
};

using Attribute = std::variant<int64_t, float, std::string, std::vector<int64_t>,
                               std::vector<float>, std::vector<std::string>, Tensor, Declaration>;

// What an operator's schema says of one input.
struct InputRule {
  std::string name;
  std::string type_variable;   // Inputs that share one have one type.
  std::vector<DType> allowed;  // Of a tensor, or of what a sequence or an optional holds.
  std::vector<ValueKind> kinds;
  bool optional;
};

struct ModelGraph;

struct ModelNode {
  std::string name, op_type;
  std::string domain;  // Empty for the standard one.
  int64_t opset = 0;
  bool in_standard = false;                  // Whether onnx has a schema for it at this opset.
  std::vector<std::string> inputs, outputs;  // An empty name is an omitted one.
  std::map<std::string, Attribute> attributes, defaults;
  std::vector<InputRule> input_rules;  // One for each input.
  std::optional<int> declared_rank;    // Of the first output, if the graph says.
  std::vector<ModelGraph> subgraphs;
  std::string fault;
};

struct Initializer {
  Tensor value;
  std::string fault;
};

struct ModelGraph {
  std::string attribute;            // That holds it, if it is a subgraph.
  std::vector<Declaration> inputs;  // Without those that have an initializer.
  std::vector<Declaration> inputs_with_defaults;
  std::vector<Declaration> outputs;
  std::map<std::string, Initializer> initializers;
  std::vector<ModelNode> nodes;
};

struct Model {
  int64_t opset = 0;  // Of the standard domain.
  ModelGraph graph;
};

// Loads external data, and inlines the model's own functions. Throws UserError if the file as a
// whole is at fault.
Model ReadModel(const std::filesystem::path& path);

}  // namespace sylvite
