#include "targets/entry/entry.h"

#include <algorithm>

#include "ir/memory/upper_bounds.h"
#include "targets/entry/memory_code.h"
#include "targets/entry/region_code.h"
#include "targets/entry/steps.h"

namespace sylvite {
namespace {

int64_t LongestArgumentList(const Region& region) {
  size_t longest = 0;
  ForEachNode(region, [&](const Node& node) {
    const auto* call = node.As<Call>();
    const auto* routine = node.As<Routine>();
    if (call == nullptr && routine == nullptr) return;
    const size_t arguments = (call != nullptr ? call->arguments : routine->arguments).size();
    longest = std::max(longest, node.inputs.size() + node.outputs.size() + arguments);
  });
  return static_cast<int64_t>(longest);
}

bool IsUpfrontCheck(const Graph& graph, const Node& node) {
  const auto* check = node.As<Check>();
  return check != nullptr && KnownUpfront(graph, check->lhs) && KnownUpfront(graph, check->rhs);
}

// Sizes mean something only once the checks before them have passed, so those come first.
void CheckUpfront(Steps& steps, const Graph& graph) {
  for (const Precondition& precondition : graph.preconditions) {
    steps.AllowBreak();
    EmitCheck(steps, precondition.check, precondition.origin);
  }
  for (const auto& node : graph.body.nodes) {
    steps.AllowBreak();
    if (IsUpfrontCheck(graph, *node)) EmitCheck(steps, *node->As<Check>(), node->origin);
    for (const auto& output : node->outputs) {
      const Dim count = output->type.count();
      if (KnownUpfront(graph, count)) steps.CheckCount(count, node->origin);
    }
  }
}

}  // namespace

EntryFunctions EmitEntry(llvm::Module& module, const Graph& graph, const MemoryPlan& plan,
                         const Signature& signature) {
  Steps steps(module, signature, LongestArgumentList(graph.body));
  MemoryCode memory(module, steps, plan, signature);
  CheckUpfront(steps, graph);
  memory.ReserveWorkspace();
  llvm::Function* prepare = steps.MakeBody("prepare");

  memory.OpenPool();
  for (const auto& node : graph.body.nodes) {
    if (!IsUpfrontCheck(graph, *node)) EmitNode(module, steps, memory, *node);
  }
  // State goes last, when nothing can fail any more.
  for (const bool is_state : {false, true}) {
    for (size_t port = 0; port < graph.body.results.size(); ++port) {
      steps.AllowBreak();
      if (signature.outputs[port].is_state == is_state)
        memory.Deliver(graph.body.results[port], port);
    }
  }
  return {prepare, steps.MakeBody("run")};
}

}  // namespace sylvite
