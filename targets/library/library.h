#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "ir/memory/plan_memory.h"
#include "targets/library/signature.h"
#include "targets/llvm/codegen.h"
#include "targets/target.h"

namespace sylvite {

// Code reaches its data with 32-bit offsets, and the rest of the program needs room too.
inline constexpr int64_t kMostNearBytes = 2'000'000'000;

// The model as it is planned for one target.
struct Variant {
  const Graph& graph;  // Scheduled.
  const MemoryPlan& plan;
  const Target& target;
};

// All that a library is made of, but for its kernels.
struct LibrarySource {
  // In the order of BestFirst. Each plan goes on from the weights of the one before.
  std::vector<Variant> variants;
  const Signature& signature;
  // For the targets' architecture.
  std::string runtime_bitcode;
  std::string pool_bitcode;    // Empty for a microcontroller.
  std::string helper_bitcode;  // The arithmetic that the CPU may lack. Empty if it lacks none.
  System system = System::kLinux;
};

struct Library {
  // It copies the weights once more, so free those of the source first.
  std::string Archive() const;

  std::string name;
  std::string object, pool_object;
  std::string header;
  int64_t code_bytes = 0;  // All but the weights and the optional pool.
  int64_t stack_bytes = 0;
};

// The exported functions, the entry code and the runtime, which run on any CPU of the architecture.
// Its stack takes in `kernel_stack_bytes` wherever it calls a kernel.
MachineCode CompileEntry(const LibrarySource& source, CodeFormat format,
                         int64_t kernel_stack_bytes = 0);

// `kernels` are objects that define the symbols of the graphs' Calls.
Library BuildLibrary(const LibrarySource& source, const std::vector<MachineCode>& kernels);

}  // namespace sylvite
