#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "ir/passes/plan_memory.h"
#include "targets/codegen.h"
#include "targets/signature.h"
#include "targets/target.h"

namespace sylvite {

// All that a library is made of, but for its kernels.
struct LibrarySource {
  const Graph& graph;  // Scheduled.
  const MemoryPlan& plan;
  const Signature& signature;
  const Target& target;
  // For the target's architecture.
  std::string runtime_bitcode;
  std::string pool_bitcode;
};

struct Library {
  std::string archive;
  std::string header;
  int64_t code_bytes = 0;  // All but the weights and the optional pool.
  int64_t stack_bytes = 0;
};

// The exported functions, the entry code and the runtime, which run on any CPU of the architecture.
MachineCode CompileEntry(const LibrarySource& source, CodeFormat format);

// `kernels` are objects that define the symbols of the graph's Calls.
Library BuildLibrary(const LibrarySource& source, const std::vector<MachineCode>& kernels);

}  // namespace sylvite
