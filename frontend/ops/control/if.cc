#include "frontend/faults.h"
#include "frontend/ops/control/branches.h"
#include "frontend/ops/control/importers.h"
#include "frontend/ops/shapes.h"
#include "support/error.h"

namespace sylvite {
namespace {

OnnxValues ImportArm(NodeContext& node, const Value* condition, bool taken, Builder& builder) {
  const ModelGraph& graph = node.Subgraph(taken ? "then_branch" : "else_branch");
  if (graph.outputs.size() != node.output_count()) {
    throw UserError("it has {} outputs, but {} has {}", node.output_count(), graph.attribute,
                    graph.outputs.size());
  }
  Premises premises = node.surroundings().premises();
  premises.emplace_back(condition, taken);
  return node.surroundings().Import(graph, builder, {}, premises);
}

}  // namespace

Values ImportIf(NodeContext& node) {
  Builder& b = node.builder();
  Premises& premises = node.surroundings().premises();
  const Value* condition = AsScalar(b, node.input(0), "the condition");
  if (const std::optional<bool> taken = Decide(condition, premises)) {
    return node.SetOutputs(ImportArm(node, condition, *taken, b));
  }

  const WalkState& state = node.surroundings().state();
  const int malformed = state.malformed_nodes;
  Branches branches(b, condition);
  Faults faults;
  for (const bool taken : {true, false}) {
    Branches::Arm& arm = branches.arm(taken);
    try {
      arm.outputs = ImportArm(node, condition, taken, arm.builder);
    } catch (const SubgraphError& error) {
      if (error.faults().empty()) throw;
      arm.faults = error.faults();
      faults.insert(faults.end(), arm.faults.begin(), arm.faults.end());
    }
  }
  if (faults.empty()) return node.SetOutputs(branches.Merge());

  // A fault that is just a matter of one arm's types shows that the arm is never taken.
  const bool taken = branches.arm(true).faults.empty();
  if (state.malformed_nodes != malformed || !branches.arm(taken).faults.empty())
    throw SubgraphError(faults);
  return node.SetOutputs(branches.KeepOnly(taken, premises));
}

}  // namespace sylvite
