#include "frontend/import.h"

#include <algorithm>
#include <unordered_map>

#include "frontend/model.h"
#include "frontend/node_context.h"
#include "frontend/operators.h"
#include "frontend/ops/shapes.h"
#include "frontend/ports.h"
#include "ir/builder.h"
#include "ir/error.h"
#include "ir/quote.h"

namespace sylvite {
namespace {

std::string OperatorName(const ModelNode& node) {
  return Escape(node.domain.empty() ? node.op_type : node.domain + "." + node.op_type);
}

std::string Origin(const ModelNode& node) {
  const std::string& name =
      node.name.empty() && !node.outputs.empty() ? node.outputs[0] : node.name;
  return std::format("node {} ({}, opset {})", Quote(name), OperatorName(node), node.opset);
}

// Throws for whatever is wrong with the node itself, whichever inputs it gets.
const Importer& ChooseImporter(const ModelNode& node) {
  if (!node.domain.empty()) {
    throw UserError("operators of the domain {} are not supported yet", Quote(node.domain));
  }
  if (!node.in_standard) throw UserError("ONNX has no such operator in this opset");
  const Importer* importer = FindImporter(node.op_type, node.opset);
  if (importer == nullptr) throw UserError("this operator is not supported yet");
  if (!node.fault.empty()) throw UserError("{}", node.fault);
  return *importer;
}

void CheckInputTypes(const ModelNode& node, const Values& inputs) {
  std::map<std::string, size_t> first_of_variable;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const InputRule& rule = node.input_rules[i];
    if (inputs[i] == nullptr) {
      if (!rule.optional) throw UserError("input {} ({}) is missing", i, rule.name);
      continue;
    }
    const DType dtype = inputs[i]->dtype();
    if (std::ranges::count(rule.allowed, dtype) == 0) {
      std::string list;
      for (DType allowed : rule.allowed) (list += list.empty() ? "" : ", ") += ToString(allowed);
      throw UserError("input {} is {}, but must be one of: {}", Quote(node.inputs[i]),
                      ToString(dtype), list);
    }
    if (rule.type_variable.empty()) continue;
    const size_t first = first_of_variable.emplace(rule.type_variable, i).first->second;
    if (inputs[first]->dtype() != dtype) {
      throw UserError("inputs {} and {} must have one type, but are {} and {}",
                      Quote(node.inputs[first]), Quote(node.inputs[i]),
                      ToString(inputs[first]->dtype()), ToString(dtype));
    }
  }
}

bool Contradicts(const Shape& a, const Shape& b) {
  return !std::ranges::equal(a, b, std::not_fn(ProvablyDifferent));
}

class ModelImporter {
 public:
  ModelImporter(const Model& model, const ImportOptions& options, ImportedModel& result)
      : model_(model.graph),
        shapes_(model.graph.inputs, options),
        result_(result),
        builder_(result.graph.body) {}

  void Run() {
    for (const Declaration& input : model_.inputs) {
      result_.inputs.push_back({input.name, ToString(input)});
      Blame("input " + Quote(input.name), [&] { ImportInput(input); });
      values_.emplace(input.name, nullptr);
    }
    for (const ModelNode& node : model_.nodes) {
      Blame(Origin(node), [&] { ImportNode(node); });
      for (const std::string& name : node.outputs) values_.emplace(name, nullptr);
      Survey(node);
    }
    for (const Declaration& output : model_.outputs) {
      result_.outputs.push_back({output.name, ToString(output)});
      Blame("output " + Quote(output.name), [&] { ImportOutput(output); });
    }
    RemoveDeadNodes(result_.graph.body);
  }

 private:
  // Does `work` on behalf of one part of the model, and notes its fault if it has one.
  void Blame(const std::string& origin, const std::function<void()>& work) {
    builder_.set_origin(origin);
    try {
      work();
    } catch (const UserError& error) {
      result_.faults.push_back(origin + ": " + Escape(error.what()));
    } catch (const InternalError& error) {
      throw InternalError("{}: {}", origin, error.what());
    }
  }

  // Counts the node, and looks at those of its subgraphs, which are not imported.
  void Survey(const ModelNode& node) {
    ++result_.operator_counts[OperatorName(node)];
    for (const ModelGraph& subgraph : node.subgraphs) {
      for (const ModelNode& inner : subgraph.nodes) {
        Blame(Origin(inner), [&] { ChooseImporter(inner); });
        Survey(inner);
      }
    }
  }

  // Null if the value is lost to a fault that has been noted.
  const Value* Lookup(const std::string& name) {
    if (auto found = values_.find(name); found != values_.end()) return found->second;
    auto found = model_.initializers.find(name);
    if (found == model_.initializers.end()) {
      throw UserError("{} is not an input, an initializer or an earlier node's output",
                      Quote(name));
    }
    const Initializer& initializer = found->second;
    if (initializer.fault.empty()) return values_[name] = builder_.Literal(initializer.value);
    result_.faults.push_back("initializer " + Quote(name) + ": " + initializer.fault);
    return values_[name] = nullptr;
  }

  void Define(const std::string& name, const Value* value) {
    RequireFitsMemory(value->shape());
    if (model_.initializers.contains(name) || !values_.emplace(name, value).second) {
      throw UserError("{} is defined twice", Quote(name));
    }
  }

  void ImportInput(const Declaration& input) {
    if (!input.fault.empty()) throw UserError("{}", input.fault);
    if (!input.dtype) throw UserError("the file does not give its element type");
    const std::optional<Shape> shape = shapes_.OfInput(input.name);
    if (!shape) {
      throw UserError("the file does not give its rank; say it, as in --shape {}=1x3x1..512",
                      input.name);
    }
    const Value* value = result_.graph.body.AddParameter({*input.dtype, *shape});
    result_.graph.inputs.push_back({input.name, shape});
    result_.inputs.back().type = ToString(value->type);
    Define(input.name, value);
  }

  void ImportNode(const ModelNode& node) {
    const Importer& importer = ChooseImporter(node);
    Values inputs;
    bool is_downstream_of_fault = false;
    for (const std::string& name : node.inputs) {
      inputs.push_back(name.empty() ? nullptr : Lookup(name));
      is_downstream_of_fault |= !name.empty() && inputs.back() == nullptr;
    }
    if (is_downstream_of_fault) return;
    CheckInputTypes(node, inputs);

    NodeContext context(node, std::move(inputs), builder_);
    const Values outputs = importer(context);
    context.RequireAllConsumed();
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (context.WantsOutput(i)) Define(node.outputs[i], outputs.at(i));
    }
  }

  void ImportOutput(const Declaration& output) {
    const Value* value = Lookup(output.name);
    if (value == nullptr) return;
    if (!output.fault.empty()) throw UserError("{}", output.fault);
    if (output.dtype && output.dtype != value->dtype()) {
      throw UserError("it is declared as {}, but computed as {}", ToString(*output.dtype),
                      ToString(value->dtype()));
    }
    std::optional<Shape> shape = shapes_.OfOutput(output);
    // Tools that edit a graph often leave its outputs' old shapes behind.
    if (shape && Contradicts(*shape, value->shape())) shape.reset();
    if (shape) {
      value = builder_.Conform(value, *shape,
                               "it does not have its declared shape " + ToString(*shape));
    }
    result_.graph.body.results.push_back(value);
    result_.graph.outputs.push_back({output.name, shape});
    result_.outputs.back().type = ToString(value->type);
  }

  const ModelGraph& model_;
  const DeclaredShapes shapes_;
  ImportedModel& result_;
  Builder builder_;
  std::unordered_map<std::string, const Value*> values_;
};

}  // namespace

ImportedModel ExamineModel(const std::filesystem::path& path, const ImportOptions& options) {
  const std::string prefix = Escape(path.string()) + ": ";
  ImportedModel result;
  try {
    const Model model = ReadModel(path);
    result.opset = model.opset;
    ModelImporter(model, options, result).Run();
  } catch (const UserError& error) {
    throw UserError("{}{}", prefix, error.what());
  }
  for (std::string& fault : result.faults) fault.insert(0, prefix);
  return result;
}

ImportedModel ImportModel(const std::filesystem::path& path, const ImportOptions& options) {
  ImportedModel model = ExamineModel(path, options);
  if (model.faults.empty()) return model;
  std::string report;
  for (const std::string& fault : model.faults) report += (report.empty() ? "" : "\n") + fault;
  throw UserError("{}", report);
}

}  // namespace sylvite
