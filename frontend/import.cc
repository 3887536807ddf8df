#include "frontend/import.h"

#include <algorithm>

#include "frontend/faults.h"
#include "frontend/graph_walk.h"
#include "frontend/model.h"
#include "frontend/ports.h"
#include "frontend/specialize.h"
#include "ir/builder.h"
#include "ir/error.h"
#include "ir/quote.h"

namespace sylvite {
namespace {

void CountOperators(const ModelGraph& graph, std::map<std::string, int>& counts) {
  for (const ModelNode& node : graph.nodes) {
    ++counts[OperatorName(node)];
    for (const ModelGraph& subgraph : node.subgraphs) CountOperators(subgraph, counts);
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
        builder_(result.graph.body),
        walk_(model.graph, builder_, result.faults, state_) {
    state_.max_trips = options.max_trips;
  }

  void Run() {
    CountOperators(model_, result_.operator_counts);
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
    RemoveDeadNodes(result_.graph.body);
  }

 private:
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
    walk_.Define(input.name, OnnxValue::OfTensor(value));
  }

  void ImportOutput(const Declaration& output, const OnnxValue& computed) {
    const Value* value = computed.tensor();
    if (value == nullptr) throw UserError("{} is not supported yet", ToString(computed.kind));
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
  WalkState state_;
  GraphWalk walk_;
};

}  // namespace

ImportedModel ExamineModel(const std::filesystem::path& path, const ImportOptions& options) {
  const std::string prefix = Escape(path.string()) + ": ";
  ImportedModel result;
  try {
    Model model = ReadModel(path);
    const ImportOptions settled = FixInputs(model.graph, options);
    SelectOutputs(model.graph, options.outputs);
    result.opset = model.opset;
    ModelImporter(model, settled, result).Run();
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
