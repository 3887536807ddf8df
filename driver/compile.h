#pragma once

// The compiler's stages in order, from an imported graph to a library.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "driver/compiled_model.h"
#include "ir/graph.h"
#include "schedule/schedule_file.h"
#include "targets/target.h"

namespace sylvite {

struct CompileOptions {
  std::string name = "model";  // Any text: ModelIdentifier makes a C name of it.
  const Target* target = nullptr;
  bool progress = false;  // Count kernels on stderr, if that is a terminal.
  bool profile = false;   // Have the runner time each step.
  ScheduleEntries schedules;
  std::function<void(const std::string&)> warn = [](const std::string&) {};
};

CompiledModel Compile(Graph graph, const CompileOptions& options);

// These stop early. Only the last compiles a kernel.
MemoryUse MeasureMemory(Graph graph, const CompileOptions& options);
// The schedule of each distinct kernel, under a comment that says which that is.
ScheduleEntries ListSchedules(Graph graph, const CompileOptions& options);
// The IR after passes, with the fused kernels; then after scheduling.
std::string CompileToIr(Graph graph, const CompileOptions& options);
// Each distinct kernel, then the entry function.
std::string CompileToAssembly(Graph graph, const CompileOptions& options);

enum class LibraryKind : uint8_t { kStatic, kShared };

// Writes libNAME.a or libNAME.so, NAME.h and sylvite.h with WriteFiles, and gives their paths.
std::vector<std::filesystem::path> WriteLibrary(const CompiledModel& model,
                                                const std::filesystem::path& folder,
                                                LibraryKind kind = LibraryKind::kStatic);

}  // namespace sylvite
