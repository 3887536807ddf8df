#include "tests/sequences/harness.h"

#include "driver/compile.h"
#include "driver/data/compare.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/verify.h"

namespace sylvite {
namespace {

constexpr int kOpset = 18;

Graph Import(const std::string& graph, const ImportOptions& options) {
  Graph imported = ImportModel(SaveModel(graph, kOpset), options).graph;
  Verify(imported);
  return imported;
}

std::string TensorText(const Tensor& tensor) {
  std::string text = ToString(tensor.type().shape) + '{';
  for (int64_t i = 0; i < tensor.count(); ++i) text += (i > 0 ? "," : "") + ElementText(tensor, i);
  return text + '}';
}

}  // namespace

NamedValue One(const std::string& tensor) { return Many({tensor}); }

NamedValue Many(const std::vector<std::string>& tensors) {
  NamedValue value;
  for (const std::string& tensor : tensors) value.tensors.push_back(ParseTensor(tensor));
  return value;
}

NamedValue Int(int64_t value) { return {"", {Tensor::FromInts(DType::kI64, {}, {value})}}; }
NamedValue Bool(bool value) { return {"", {Tensor::FromInts(DType::kBool, {}, {value})}}; }
NamedValue None() { return {.present = false}; }

TestModel::TestModel(const std::string& graph, const ImportOptions& options)
    : graph_(Import(graph, options)),
      interface_(graph_),
      executable_(Compile(Import(graph, options), {.target = &ResolveTarget("host")})) {}

std::string TestModel::operator()(const std::vector<NamedValue>& inputs) const {
  return OnPorts(interface_.ToPorts(inputs));
}

std::string TestModel::OnPorts(const std::vector<Tensor>& inputs) const {
  std::string evaluated;
  try {
    evaluated = Show(Evaluate(graph_, inputs));
  } catch (const CheckFailed& error) {
    evaluated = error.failure == Failure::kBadIndex ? "bad index: " : "bad argument: ";
  }
  std::string compiled;
  for (const Guard guard : {Guard::kHigh, Guard::kLow}) {
    try {
      compiled = Show(executable_.Run(inputs, {.guard = guard}));
    } catch (const RunFailed& error) {
      compiled = std::format("{}: {}", sylvite_status_name(error.status), error.node);
    }
    if (!compiled.starts_with(evaluated)) {
      throw InternalError("the evaluator gives {}, but compiled code {}", evaluated, compiled);
    }
  }
  return compiled;
}

std::string TestModel::Show(const std::vector<Tensor>& outputs) const {
  const std::vector<NamedValue> values = interface_.FromPorts(outputs);
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    std::string tensors;
    for (const Tensor& tensor : values[i].tensors) {
      tensors += (tensors.empty() ? "" : " ") + TensorText(tensor);
    }
    if (interface_.outputs()[i].is_sequence) tensors = std::format("<{}>", tensors);
    text += (i > 0 ? "; " : "") + (values[i].present ? tensors : "none");
  }
  return text;
}

std::string FaultOf(const std::string& graph, const ImportOptions& options) {
  const std::vector<std::string> faults = ExamineModel(SaveModel(graph, kOpset), options).faults;
  return faults.empty() ? "" : faults[0];
}

}  // namespace sylvite
