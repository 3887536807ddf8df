#pragma once

// The compiler's stages in order, from an imported graph to a library.

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "targets/signature.h"
#include "targets/target.h"

namespace sylvite {

struct CompileOptions {
  std::string name = "model";  // Any text: ModelIdentifier makes a C name of it.
  const Target* target = nullptr;
  bool progress = false;  // Count kernels on stderr, if that is a terminal.
};

// The workspace is `tensor_bytes + threads * scratch_bytes`, in the inputs' symbols.
struct MemoryUse {
  int64_t weight_bytes = 0;
  Dim tensor_bytes;
  Dim scratch_bytes;
  bool depends_on_data = false;  // A call may then ask for more.
  // The worst case on one thread, if all is bounded.
  std::optional<int64_t> workspace_bound;
};

struct CompiledModel {
  Signature signature;  // With the model's C name.
  const Target* target = nullptr;
  std::string archive;
  std::string header;
  int64_t code_bytes = 0;
  int64_t stack_bytes = 0;
  MemoryUse memory;
};

CompiledModel Compile(Graph graph, const CompileOptions& options);

// These stop early. The first two compile no kernel.
MemoryUse MeasureMemory(Graph graph, const Target& target);
// The IR after passes, with the fused kernels; then after scheduling.
std::string CompileToIr(Graph graph, const Target& target);
// Each distinct kernel, then the entry function.
std::string CompileToAssembly(Graph graph, const CompileOptions& options);

enum class LibraryKind : uint8_t { kStatic, kShared };

// Writes libNAME.a or libNAME.so, NAME.h and sylvite.h with WriteFiles, and gives their paths.
std::vector<std::filesystem::path> WriteLibrary(const CompiledModel& model,
                                                const std::filesystem::path& folder,
                                                LibraryKind kind = LibraryKind::kStatic);

}  // namespace sylvite
