#pragma once

// The compiler's stages in order, from an imported graph to a library.

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/compiled_model.h"
#include "driver/report/outline.h"
#include "ir/graph.h"
#include "ir/passes/passes.h"
#include "schedule/schedule_file.h"
#include "targets/target.h"

namespace sylvite {

struct CompileOptions {
  std::string name = "model";  // Any text: ModelIdentifier makes a C name of it.
  const Target* target = nullptr;
  System system = System::kLinux;
  bool progress = false;  // Show it on stderr, if that is a terminal.
  bool profile = false;   // Have the runner time each step.
  ScheduleEntries schedules;
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  bool for_size = false;
  Precision precision = Precision::kF32;
  bool small_weights = false;  // Whether to do without the methods that make weights larger.
  std::optional<int64_t> max_workspace;
  std::optional<int64_t> max_flash;  // For the code and the weights.
  bool reuses_inputs = false;
  bool is_executed = false;  // If so, a microcontroller's library must fit the emulated board.
  int threads = 1;           // Whose scratch counts towards `max_workspace`.
  // The library holds code for these too, and runs the best that the CPU can.
  std::vector<const Target*> other_targets;
  ScheduleFile other_schedules;
};

CompiledModel Compile(Graph graph, const CompileOptions& options);

// What the passes need to know of a target.
PassOptions PassOptionsFor(const Target& target);

// These stop early. Only the last compiles a kernel.
MemoryUse MeasureMemory(Graph graph, const CompileOptions& options);
std::pair<MemoryUse, Outline> OutlineModel(Graph graph, const CompileOptions& options);
// The schedule of each distinct kernel, under a comment that says which that is.
ScheduleEntries ListSchedules(Graph graph, const CompileOptions& options);
// The IR after passes, with the fused kernels and under the passes' remarks; then after scheduling.
std::string CompileToIr(Graph graph, const CompileOptions& options);
// Each distinct kernel, then the entry function.
std::string CompileToAssembly(Graph graph, const CompileOptions& options);

enum class LibraryKind : uint8_t { kStatic, kShared };

// Writes libNAME.a or libNAME.so, NAME.h and sylvite.h with WriteFiles, and gives their paths.
std::vector<std::filesystem::path> WriteLibrary(CompiledModel model,
                                                const std::filesystem::path& folder,
                                                LibraryKind kind = LibraryKind::kStatic);

}  // namespace sylvite
