#include "driver/compile.h"

#include <algorithm>
#include <format>
#include <optional>
#include <utility>

#include "driver/budget.h"
#include "driver/execute/profile.h"
#include "driver/kernels.h"
#include "ir/memory/plan_memory.h"
#include "ir/passes/passes.h"
#include "ir/rewrite.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "llvm/ADT/StringExtras.h"
#include "schedule/kernels.h"
#include "support/error.h"
#include "support/files.h"
#include "support/quote.h"
#include "support/runfiles.h"
#include "targets/library/cpu_needs.h"
#include "targets/library/library.h"
#include "targets/library/link.h"

namespace sylvite {
namespace {

// A loose bound on a size would otherwise take more than all of a microcontroller's memory.
constexpr int64_t kMostSpareBytesOfSmallCore = 1 << 20;

// The choices that are made for one of a library's targets.
struct Recipe {
  Graph Optimize(Graph graph, Remarks* remarks = nullptr) const {
    PassOptions options = PassOptionsFor(*target);
    options.winograd = winograd;
    options.precision = precision;
    options.banding = banding;
    options.remarks = remarks;
    return RunPasses(std::move(graph), options);
  }

  // Takes the graph, so that the weights are freed once they are packed.
  ScheduledGraph Schedule(Graph fused) const {
    ScheduledGraph scheduled = ScheduleKernels(fused, *target, schedules,
                                               {.small_code = for_size,
                                                .scratch_bytes = banding.large_bytes / 2,
                                                .has_one_thread = frugality.has_one_thread,
                                                .overlaps = overlaps});
    Verify(scheduled.graph);
    return scheduled;
  }

  const Target* target;
  bool for_size, winograd;
  Precision precision;
  ScheduleEntries schedules;
  Frugality frugality;
  bool overlaps;
  Banding banding;
};

// The best target comes first.
std::vector<Recipe> RecipesFor(const Graph& graph, const CompileOptions& options) {
  std::vector<const Target*> targets = options.other_targets;
  targets.push_back(options.target);
  ScheduleFile schedules = options.other_schedules;
  schedules[std::string(options.target->name)] = options.schedules;
  std::vector<Recipe> recipes;
  for (const Target* target : BestFirst(targets)) {
    const bool is_small = target->isa.architecture->is_microcontroller;
    Recipe recipe = {
        target,
        options.for_size,
        !options.for_size && !options.small_weights,
        options.precision,
        schedules[std::string(target->name)],
        {.saves_memory = options.max_workspace.has_value(),
         .has_one_thread = is_small,
         .reuses_inputs = options.reuses_inputs,
         .most_spare_bytes =
             is_small && !options.max_workspace ? kMostSpareBytesOfSmallCore : kMostSpareBytes},
        is_small};
    const auto try_with = [&](const Banding& banding) {
      recipe.banding = banding;
      return recipe.Schedule(recipe.Optimize(Rewrite(graph)));
    };
    const auto fit = [&] {
      return FitBudget(options.max_workspace.value(), options.threads, recipe.frugality, try_with);
    };
    if (options.max_workspace) {
      try {
        recipe.banding = fit();
      } catch (const UserError&) {
        // A kernel that writes over its operand runs on one thread, so that comes last.
        if (std::exchange(recipe.overlaps, true)) throw;
        recipe.banding = fit();
      }
    } else if (is_small && !options.for_size) {
      recipe.banding = FindLeanest(recipe.frugality, try_with);
    }
    recipes.push_back(recipe);
  }
  return recipes;
}

void WarnOfUnusedSchedules(const Recipe& recipe, const ScheduledGraph& scheduled,
                           const CompileOptions& options) {
  for (const auto& [id, entry] : recipe.schedules) {
    if (std::ranges::find(scheduled.uses, id, &KernelUse::id) == scheduled.uses.end()) {
      options.warn(std::format("{}: the model has no kernel {}", entry.place, id));
    }
  }
}

std::string AsComments(const Remarks& remarks) {
  std::string text;
  for (const auto& [reason, origins] : remarks) {
    text += std::format("# {}\n", reason);
    for (const std::string& origin : origins) text += std::format("#   {}\n", Escape(origin));
  }
  return text;
}

// A model as far as it goes without LLVM or Halide's compiler.
struct PlannedModel {
  struct ForTarget {
    const Target* target;
    ScheduledGraph scheduled;
    std::vector<Step> steps;
    MemoryPlan plan;
  };

  PlannedModel(Graph graph, const CompileOptions& options)
      : signature(MakeSignature(graph, options.name)) {
    signature.reuses_inputs = options.reuses_inputs;
    const std::vector<Recipe> recipes = RecipesFor(graph, options);
    for (const Recipe& recipe : recipes) {
      const bool is_last = &recipe == &recipes.back();
      ForTarget variant = {recipe.target,
                           recipe.Schedule(recipe.Optimize(
                               is_last ? std::exchange(graph, {}) : Rewrite(graph), &remarks))};
      WarnOfUnusedSchedules(recipe, variant.scheduled, options);
      if (options.profile) variant.steps = MarkSteps(variant.scheduled);
      variant.plan =
          PlanMemory(variant.scheduled.graph,
                     variants.empty() ? std::vector<Weight>() : variants.back().plan.weights,
                     recipe.frugality);
      variants.push_back(std::move(variant));
    }
  }

  LibrarySource Source(System system) const {
    const Target& target = *variants[0].target;
    const auto bitcode = [&](const char* part, bool exists) {
      return exists ? ReadFile(FindRunfile(
                          std::format("runtime/{}_{}.bc", part, target.isa.architecture->name)))
                    : "";
    };
    LibrarySource source = {{},
                            signature,
                            bitcode("runtime", true),
                            bitcode("os/pool", !target.isa.architecture->is_microcontroller),
                            bitcode("helpers", PointerBytes(target) == 4),
                            system};
    for (const ForTarget& variant : variants) {
      source.variants.push_back({variant.scheduled.graph, variant.plan, *variant.target});
    }
    return source;
  }

  std::vector<MachineCode> Kernels(CodeFormat format, const Progress& progress) const {
    std::vector<MachineCode> kernels;
    for (const ForTarget& variant : variants) {
      std::ranges::move(CompileKernels(variant.scheduled.jobs, *variant.target, format, progress),
                        std::back_inserter(kernels));
    }
    return kernels;
  }

  // Before there is any code, this already refuses what cannot fit.
  void RequireRoom(const CompileOptions& options, int64_t code_bytes) const {
    constexpr int64_t kRunnerBytes = 1 << 19;  // Its stack, its code and its own buffers.
    const auto& [target, scheduled, steps, plan] = variants.back();
    const auto flash = [&](int64_t room, const std::string& limit) {
      RequireFlash(scheduled.graph, plan.weight_bytes, code_bytes, room, limit);
    };
    if (options.max_flash) flash(*options.max_flash, "--max-flash is");
    if (PointerBytes(*target) == 4) {
      flash(kMostNearBytes, std::format("a library for {} can hold at most", target->name));
      RequireRam(scheduled.graph, plan, 0, INT32_MAX,
                 std::format("a program for {} can allocate at most", target->name));
    }
    if (!options.is_executed || target->isa.board == nullptr) return;
    const std::string board =
        std::format("the board that QEMU emulates for {} has room for", target->name);
    int64_t port_bytes = 0;
    for (const auto& input : scheduled.graph.body.parameters)
      port_bytes += input->type.bytes().range().min;
    for (const Value* output : scheduled.graph.body.results)
      port_bytes += output->type.bytes().range().min;
    flash(target->isa.board->flash.bytes - kRunnerBytes / 8, board);
    RequireRam(scheduled.graph, plan, port_bytes, target->isa.board->ram.bytes - kRunnerBytes,
               board);
  }

  MemoryUse Memory() const {
    MemoryUse use = {.weight_bytes = variants.back().plan.weight_bytes, .workspace_bound = 0};
    for (const ForTarget& variant : variants) {
      const MemoryPlan& plan = variant.plan;
      use.tensor_bytes = Max(use.tensor_bytes, plan.upfront.tensor_bytes);
      use.scratch_bytes = Max(use.scratch_bytes, plan.upfront.scratch_bytes);
      use.depends_on_data |= plan.uses_arena();
      if (const auto& worst = plan.worst_case; worst && use.workspace_bound) {
        use.workspace_bound =
            Max(*use.workspace_bound, worst->tensor_bytes + worst->scratch_bytes).constant();
      } else {
        use.workspace_bound.reset();
      }
    }
    return use;
  }

  Signature signature;
  Remarks remarks;
  std::vector<ForTarget> variants;
};

}  // namespace

PassOptions PassOptionsFor(const Target& target) {
  return {.dots = target.isa.dots,
          .longest_computed_chain = LongestComputedChain(target),
          .has_floats = target.isa.has_floats,
          .vectors = {target.isa.vector_bytes / ByteSize(DType::kF32),
                      target.core.interleaves_cheaply}};
}

CompiledModel Compile(Graph graph, const CompileOptions& options) {
  const Progress progress(options.progress);
  progress.Show("optimising the graph");
  std::optional<PlannedModel> model(std::in_place, std::move(graph), options);
  model->RequireRoom(options, 0);
  const std::vector<MachineCode> kernels = model->Kernels(CodeFormat::kObject, progress);
  progress.Show("linking");
  const Library library = BuildLibrary(model->Source(options.system), kernels);
  model->RequireRoom(options, library.code_bytes);
  CompiledModel compiled = {.signature = model->signature,
                            .target = options.target,
                            .system = options.system,
                            .header = library.header,
                            .code_bytes = library.code_bytes,
                            .stack_bytes = library.stack_bytes,
                            .memory = model->Memory(),
                            .steps = model->variants[0].steps};
  model.reset();  // The weights are never held more than twice.
  compiled.archive = library.Archive();
  return compiled;
}

MemoryUse MeasureMemory(Graph graph, const CompileOptions& options) {
  return PlannedModel(std::move(graph), options).Memory();
}

std::pair<MemoryUse, Outline> OutlineModel(Graph graph, const CompileOptions& options) {
  const PlannedModel model(std::move(graph), options);
  Outline outline = MakeOutline(model.variants[0].scheduled, model.variants[0].plan);
  outline.remarks = model.remarks;
  return {model.Memory(), outline};
}

ScheduleEntries ListSchedules(Graph graph, const CompileOptions& options) {
  PlannedModel model(std::move(graph), options);
  ScheduleEntries entries;
  for (const Step& step : MarkSteps(model.variants[0].scheduled)) {
    if (!step.kernel.empty()) entries.emplace(step.kernel, EntryFor(step, std::ssize(entries)));
  }
  return entries;
}

std::string CompileToIr(Graph graph, const CompileOptions& options) {
  const PrintOptions brief = {.large_constants = false};
  std::vector<std::string> texts;
  for (const Recipe& recipe : RecipesFor(graph, options)) {
    Remarks remarks;
    Graph fused = recipe.Optimize(Rewrite(graph), &remarks);
    texts.push_back(AsComments(remarks) + Print(fused, brief));
    const ScheduledGraph scheduled = recipe.Schedule(std::move(fused));
    WarnOfUnusedSchedules(recipe, scheduled, options);
    texts.push_back(Print(scheduled.graph, brief));
  }
  return llvm::join(texts, "\n");
}

std::string CompileToAssembly(Graph graph, const CompileOptions& options) {
  const PlannedModel model(std::move(graph), options);
  std::string text;
  for (const MachineCode& kernel :
       model.Kernels(CodeFormat::kAssembly, Progress(options.progress))) {
    text += kernel.bytes + "\n";
  }
  return text + CompileEntry(model.Source(options.system), CodeFormat::kAssembly).bytes;
}

std::vector<std::filesystem::path> WriteLibrary(CompiledModel model,
                                                const std::filesystem::path& folder,
                                                LibraryKind kind) {
  const bool shared = kind == LibraryKind::kShared;
  const std::string library = std::format("lib{}.{}", model.signature.name, shared ? "so" : "a");
  std::string bytes = std::move(model.archive);
  if (shared)
    bytes =
        MakeSharedLibrary(std::move(bytes), library, *model.target->isa.architecture, model.system);
  const std::string common_header = ReadFile(FindRunfile("runtime/sylvite.h"));
  const std::vector<FileContents> files = {{folder / library, bytes},
                                           {folder / (model.signature.name + ".h"), model.header},
                                           {folder / "sylvite.h", common_header}};
  WriteFiles(files);

  std::vector<std::filesystem::path> paths;
  for (const FileContents& file : files) paths.push_back(file.path);
  return paths;
}

}  // namespace sylvite
