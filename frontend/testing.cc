#include "frontend/testing.h"

#include <onnx/defs/parser.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>

#include "frontend/file/string_tensor.h"
#include "frontend/file/tensor_proto.h"
#include "frontend/import.h"
#include "ir/evaluate.h"
#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

enum class Inputs : uint8_t { kStatic, kConstant, kFirstDynamic };

template <typename Proto>
Proto ParseText(const std::string& text) {
  Proto proto;
  const auto status = onnx::OnnxParser::Parse(proto, text.c_str());
  if (!status.IsOK()) throw InternalError("{}", status.ErrorMessage());
  return proto;
}

std::string Header(int opset) {
  return std::format(
      R"(<ir_version: 10, opset_import: ["": {}, "com.example": 1, "com.microsoft": 1, )"
      R"("com.microsoft.nchwc": 1, "ai.onnx.ml": {}]>)",
      opset, std::min(opset, 5));
}

fs::path Save(const std::string& bytes) {
  static int count = 0;
  const fs::path folder = fs::path(std::getenv("TEST_TMPDIR")) / std::format("model{}", count++);
  fs::create_directories(folder);
  std::ofstream(folder / "model.onnx", std::ios::binary) << bytes;
  return folder / "model.onnx";
}

fs::path SaveNode(const std::string& node, int opset, const std::vector<std::string>& inputs,
                  Inputs kind) {
  auto model = ParseText<onnx::ModelProto>(Header(opset) + "g () => () {" + node + "}");
  onnx::GraphProto& graph = *model.mutable_graph();
  for (const std::string& name : graph.node(0).output()) graph.add_output()->set_name(name);
  for (size_t i = 0; i < inputs.size(); ++i) {
    auto tensor = ParseText<onnx::TensorProto>(inputs[i]);
    tensor.set_name(std::string(1, static_cast<char>('a' + i)));
    onnx::ValueInfoProto& input = *graph.add_input();
    input.set_name(tensor.name());
    onnx::TypeProto::Tensor& type = *input.mutable_type()->mutable_tensor_type();
    type.set_elem_type(tensor.data_type());
    onnx::TensorShapeProto& shape = *type.mutable_shape();
    for (int64_t extent : tensor.dims()) {
      shape.add_dim()->set_dim_value(kind == Inputs::kFirstDynamic && i == 0 ? -1 : extent);
    }
    if (kind == Inputs::kConstant) *graph.add_initializer() = tensor;
  }
  return Save(model.SerializeAsString());
}

}  // namespace

std::string SerializeModel(const std::string& graph, int opset) {
  return ParseText<onnx::ModelProto>(Header(opset) + graph).SerializeAsString();
}

fs::path SaveModel(const std::string& graph, int opset) {
  return Save(SerializeModel(graph, opset));
}

std::string Chain(std::string_view link, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    for (const char c : link) {
      text += c == '@' || c == '#' ? std::to_string(i + int{c == '#'}) : std::string(1, c);
    }
    text += '\n';
  }
  return text;
}

Tensor ParseTensor(const std::string& text) {
  return ToTensor(ParseText<onnx::TensorProto>(text), {});
}

std::vector<Tensor> EvaluateWithStrings(const Graph& graph, std::vector<Tensor> inputs) {
  for (Tensor& input : inputs) {
    if (input.dtype() == DType::kString) input = StringsToText(input);
  }
  std::vector<Tensor> outputs = Evaluate(graph, inputs);
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (graph.outputs[i].role == Port::Role::kText) outputs[i] = TextToStrings(outputs[i]);
  }
  return outputs;
}

std::vector<Tensor> EvaluateNode(const std::string& node, int opset,
                                 const std::vector<std::string>& inputs) {
  auto evaluate = [&](Inputs kind) {
    const Graph graph = ImportModel(SaveNode(node, opset, inputs, kind)).graph;
    Verify(graph);
    std::vector<Tensor> tensors;
    for (size_t i = 0; i < graph.inputs.size(); ++i) tensors.push_back(ParseTensor(inputs[i]));
    return EvaluateWithStrings(graph, tensors);
  };
  std::vector<Tensor> outputs = evaluate(Inputs::kStatic);
  Ensure(std::ranges::equal(outputs, evaluate(Inputs::kConstant), SameBits),
         "constant inputs give another result");
  Ensure(std::ranges::equal(outputs, evaluate(Inputs::kFirstDynamic), SameBits),
         "dynamic extents give another result");
  return outputs;
}

std::string FaultOfNode(const std::string& node, int opset,
                        const std::vector<std::string>& inputs) {
  const auto faults = ExamineModel(SaveNode(node, opset, inputs, Inputs::kConstant)).faults;
  return faults.empty() ? "" : faults[0].substr(faults[0].find("): ") + 3);
}

}  // namespace sylvite
