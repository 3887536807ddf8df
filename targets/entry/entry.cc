#include "targets/entry/entry.h"

#include <algorithm>

#include "ir/memory/upper_bounds.h"
#include "targets/entry/memory_code.h"
#include "targets/entry/region_code.h"
#include "targets/entry/writer.h"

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
void CheckUpfront(EntryWriter& writer, const Graph& graph) {
  for (const Precondition& precondition : graph.preconditions) {
    writer.AllowBreak();
    EmitCheck(writer, precondition.check, precondition.origin);
  }
  for (const auto& node : graph.body.nodes) {
    writer.AllowBreak();
    if (IsUpfrontCheck(graph, *node)) EmitCheck(writer, *node->As<Check>(), node->origin);
    for (const auto& output : node->outputs) {
      const Dim count = output->type.count();
      if (KnownUpfront(graph, count)) writer.CheckCount(count, node->origin);
    }
  }
}

}  // namespace

EntryFunctions EmitEntry(llvm::Module& module, const Graph& graph, const MemoryPlan& plan,
                         const Signature& signature) {
  EntryWriter writer(module, signature, LongestArgumentList(graph.body));
  MemoryCode memory(module, writer, plan, signature);
  CheckUpfront(writer, graph);
  memory.ReserveWorkspace();
  llvm::Function* prepare = writer.MakeBody("prepare");

  memory.OpenArena();
  for (const auto& node : graph.body.nodes) {
    if (!IsUpfrontCheck(graph, *node)) EmitNode(module, writer, memory, *node);
  }
  // State goes last, when nothing can fail any more.
  for (const bool is_state : {false, true}) {
    for (size_t port = 0; port < graph.body.results.size(); ++port) {
      writer.AllowBreak();
      if (signature.outputs[port].is_state == is_state)
        memory.Deliver(graph.body.results[port], port);
    }
  }
  return {prepare, writer.MakeBody("run")};
}

}  // namespace sylvite
