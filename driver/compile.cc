#include "driver/compile.h"

#include <algorithm>
#include <format>
#include <utility>

#include "driver/kernels.h"
#include "driver/profile.h"
#include "driver/runfiles.h"
#include "ir/error.h"
#include "ir/passes/passes.h"
#include "ir/passes/plan_memory.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "schedule/kernels.h"
#include "targets/files.h"
#include "targets/library.h"
#include "targets/link.h"

namespace sylvite {
namespace {

Graph Optimize(Graph graph, const CompileOptions& options) {
  return RunPasses(std::move(graph), {.integers = options.target->integers});
}

// Takes the graph, so that the weights are freed once they are packed.
ScheduledGraph Schedule(Graph fused, const CompileOptions& options) {
  ScheduledGraph scheduled = ScheduleKernels(fused, *options.target, options.schedules);
  Verify(scheduled.graph);
  for (const auto& [id, entry] : options.schedules) {
    if (std::ranges::find(scheduled.uses, id, &KernelUse::id) == scheduled.uses.end()) {
      options.warn(std::format("{}: the model has no kernel {}", entry.place, id));
    }
  }
  return scheduled;
}

MemoryUse Summarize(const MemoryPlan& plan) {
  MemoryUse use = {.weight_bytes = plan.weight_bytes,
                   .tensor_bytes = plan.upfront.tensor_bytes,
                   .scratch_bytes = plan.upfront.scratch_bytes,
                   .depends_on_data = plan.uses_pool()};
  if (const auto& worst = plan.worst_case) {
    use.workspace_bound = (worst->tensor_bytes + worst->scratch_bytes).constant();
  }
  return use;
}

// A model as far as it goes without LLVM or Halide's compiler.
struct PlannedModel {
  PlannedModel(Graph graph, const CompileOptions& options)
      : target(*options.target),
        signature(MakeSignature(graph, options.name)),
        scheduled(Schedule(Optimize(std::move(graph), options), options)),
        steps(options.profile ? MarkSteps(scheduled) : std::vector<Step>()),
        plan(PlanMemory(scheduled.graph)) {}

  LibrarySource Source() const {
    const std::string_view arch = ArchName(target.arch);
    return {scheduled.graph,
            plan,
            signature,
            target,
            ReadFile(FindRunfile(std::format("runtime/runtime_{}.bc", arch))),
            ReadFile(FindRunfile(std::format("runtime/os/pool_{}.bc", arch)))};
  }

  const Target& target;
  Signature signature;
  ScheduledGraph scheduled;
  std::vector<Step> steps;
  MemoryPlan plan;
};

}  // namespace

CompiledModel Compile(Graph graph, const CompileOptions& options) {
  const PlannedModel model(std::move(graph), options);
  Library library = BuildLibrary(
      model.Source(),
      CompileKernels(model.scheduled.jobs, model.target, CodeFormat::kObject, options.progress));
  return {.signature = model.signature,
          .target = &model.target,
          .archive = std::move(library.archive),
          .header = std::move(library.header),
          .code_bytes = library.code_bytes,
          .stack_bytes = library.stack_bytes,
          .memory = Summarize(model.plan),
          .steps = model.steps};
}

MemoryUse MeasureMemory(Graph graph, const CompileOptions& options) {
  return Summarize(PlannedModel(std::move(graph), options).plan);
}

ScheduleEntries ListSchedules(Graph graph, const CompileOptions& options) {
  ScheduledGraph scheduled = Schedule(Optimize(std::move(graph), options), options);
  ScheduleEntries entries;
  for (const Step& step : MarkSteps(scheduled)) {
    if (!step.kernel.empty()) entries.emplace(step.kernel, EntryFor(step, std::ssize(entries)));
  }
  return entries;
}

std::string CompileToIr(Graph graph, const CompileOptions& options) {
  const PrintOptions brief = {.large_constants = false};
  Graph fused = Optimize(std::move(graph), options);
  const std::string text = Print(fused, brief);
  return text + "\n" + Print(Schedule(std::move(fused), options).graph, brief);
}

std::string CompileToAssembly(Graph graph, const CompileOptions& options) {
  const PlannedModel model(std::move(graph), options);
  std::string text;
  for (const MachineCode& kernel : CompileKernels(model.scheduled.jobs, model.target,
                                                  CodeFormat::kAssembly, options.progress)) {
    text += kernel.bytes + "\n";
  }
  return text + CompileEntry(model.Source(), CodeFormat::kAssembly).bytes;
}

std::vector<std::filesystem::path> WriteLibrary(const CompiledModel& model,
                                                const std::filesystem::path& folder,
                                                LibraryKind kind) {
  const bool shared = kind == LibraryKind::kShared;
  const std::string library = std::format("lib{}.{}", model.signature.name, shared ? "so" : "a");
  const std::string shared_bytes = shared ? MakeSharedLibrary(model.archive, library) : "";
  const std::string common_header = ReadFile(FindRunfile("runtime/sylvite.h"));
  const std::vector<FileContents> files = {
      {folder / library, shared ? shared_bytes : model.archive},
      {folder / (model.signature.name + ".h"), model.header},
      {folder / "sylvite.h", common_header}};
  WriteFiles(files);

  std::vector<std::filesystem::path> paths;
  for (const FileContents& file : files) paths.push_back(file.path);
  return paths;
}

}  // namespace sylvite
