#pragma once

#include <string_view>

#include "ir/graph.h"
#include "ir/memory/plan_memory.h"
#include "targets/library/signature.h"

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace sylvite {

// Holds a stand-in for the weights, which go into the object last so that LLVM never copies them.
inline constexpr std::string_view kWeightsSection = ".rodata.sylvite_weights";

// Each is a SylviteBody (runtime/call.h).
struct EntryFunctions {
  llvm::Function* prepare;  // Checks what the inputs' shapes decide, and reserves the workspace.
  llvm::Function* run;      // Does that, and then runs the graph.
};

// Adds the code for a scheduled graph to a module that holds the runtime.
EntryFunctions EmitEntry(llvm::Module& module, const Graph& graph, const MemoryPlan& plan,
                         const Signature& signature);

}  // namespace sylvite
