#include "frontend/import.h"

#include <algorithm>

#include "frontend/faults.h"
#include "frontend/file/model.h"
#include "frontend/graph_walk.h"
#include "frontend/limits.h"
#include "frontend/node_order.h"
#include "frontend/ports/frame.h"
#include "frontend/ports/ports.h"
#include "frontend/ports/specialize.h"
#include "frontend/ports/state.h"
#include "frontend/ports/subscript.h"
#include "frontend/ports/value_ports.h"
#include "ir/builder.h"
#include "ir/passes/compress_weights.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

void CountOperators(const ModelGraph& graph, std::map<std::string, int>& counts) {
  for (const ModelNode& node : graph.nodes) {
    ++counts[OperatorName(node)];
    for (const ModelGraph& subgraph : node.subgraphs) CountOperators(subgraph, counts);
  }
}

class ModelImporter {
 public:
  ModelImporter(const Model& model, const ImportOptions& options, bool shortens_formulas,
                ImportedModel& result)
      : model_(model.graph),
        options_(options),
        shapes_(model.graph, options),
        result_(result),
        builder_(result.graph.body),
        walk_(model.graph, builder_, result.faults, state_) {
    state_.max_trips = options.max_trips;
    state_.shortens_formulas = shortens_formulas;
    result_.opset = model.opset;
  }

  void Run() {
    CountOperators(model_, result_.operator_counts);
    for (const ModelNode& node : model_.nodes)
      result_.nodes.push_back({Origin(node), node.outputs});
    for (const Declaration& input : model_.inputs) {
      result_.inputs.push_back({input.name, ToString(input)});
      Blame("input " + Quote(input.name), builder_, result_.faults, [&] { ImportInput(input); });
      walk_.MarkLost(input.name);
    }
    const OnnxValues values = walk_.Run();
    for (size_t i = 0; i < values.size(); ++i) {
      const Declaration& output = model_.outputs[i];
      result_.outputs.push_back({output.name, ToString(output)});
      if (!values[i].exists()) continue;
      Blame("output " + Quote(output.name), builder_, result_.faults,
            [&] { ImportOutput(output, values[i]); });
    }
    if (result_.faults.empty()) inferred = InferStateDimensions(result_.graph, options_);
    if (result_.faults.empty() && inferred.empty()) BindStates();
    RemoveDeadNodes(result_.graph.body);
  }

  // If there are any, the model must be imported again with these dimensions.
  std::map<std::string, Interval> inferred;

 private:
  void ImportInput(const Declaration& input) {
    if (const auto camera = options_.cameras.find(input.name); camera != options_.cameras.end()) {
      const Value* image = AddFrame(result_.graph, builder_, shapes_, input, camera->second);
      result_.inputs.back().type = "frame(" + ToString(image->type) + ")";
      return walk_.Define(input.name, OnnxValue::OfTensor(image));
    }
    const OnnxValue value = AddInput(result_.graph, builder_, shapes_, input);
    result_.inputs.back().type = TypeText(value);
    walk_.Define(input.name, value);
    if (options_.states.contains(input.name) && value.tensor() != nullptr)
      state_.states.insert(value.tensor());
  }

  void ImportOutput(Declaration output, OnnxValue value) {
    if (!output.subscript.empty()) {
      if (value.tensor() == nullptr || value.dtype() == DType::kString)
        throw UserError("--outputs can take a part only of numbers of a known rank");
      value.parts = {TakeSubscript(builder_, value.tensor(), output)};
    }
    result_.outputs.back().type =
        TypeText(AddOutput(result_.graph, builder_, shapes_, output, value));
  }

  void BindStates() {
    StateBinder binder(result_.graph, builder_);
    for (const auto& [input, output] : options_.states) {
      Blame("--state " + Escape(input + "=" + output), builder_, result_.faults,
            [&] { binder.Bind(input, output); });
    }
    binder.AddLengths();
  }

  const ModelGraph& model_;
  const ImportOptions& options_;
  const DeclaredShapes shapes_;
  ImportedModel& result_;
  Builder builder_;
  WalkState state_;
  GraphWalk walk_;
};

ImportedModel Import(const Model& model, ImportOptions options, bool shortens_formulas = false) {
  ImportedModel result;
  try {
    ModelImporter importer(model, options, shortens_formulas, result);
    importer.Run();
    if (importer.inferred.empty()) return result;
    for (const auto& [name, range] : importer.inferred) options.dims[name] = range;
  } catch (const FormulaOverLimit&) {
    if (shortens_formulas) throw;
    shortens_formulas = true;
  }
  result = {};
  return Import(model, options, shortens_formulas);
}

}  // namespace

ImportedModel ExamineModel(const std::filesystem::path& path, const ImportOptions& options) {
  const std::string prefix = Escape(path.string()) + ": ";
  ImportedModel result;
  try {
    Model model = ReadModel(path);
    SortNodes(model.graph);
    FreeInputs(model.graph, options);
    const auto shared_names = FindSharedNames(model.graph.inputs);
    for (const std::string& name : options.parted) {
      if (shared_names.contains(name)) continue;
      throw UserError("--part: no two axes of the inputs are called {}", Quote(name));
    }
    ImportOptions settled = FixInputs(model.graph, options);
    settled.states = ExpandStatePatterns(model.graph, settled);
    SelectOutputs(model.graph, settled);
    result = Import(model, settled);
    if (!result.faults.empty() && shared_names.size() > settled.parted.size()) {
      // The graph may need axes of one name to differ, as a mask is longer than a cache.
      for (const auto& [name, axes] : shared_names) settled.parted.insert(name);
      if (ImportedModel parted = Import(model, settled); parted.faults.empty())
        result = std::move(parted);
    }
    result.shared_names = shared_names;
  } catch (const UserError& error) {
    throw UserError("{}{}", prefix, error.what());
  } catch (const OverLimit& error) {
    throw UserError("{}{}", prefix, error.what());
  }
  if (options.weights && result.faults.empty())
    result.graph = CompressWeights(result.graph, *options.weights, result.compression);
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
