#include "driver/execute/tune.h"

#include <chrono>
#include <filesystem>
#include <iostream>
#include <memory>

#include "driver/commands/commands.h"
#include "driver/commands/options.h"
#include "driver/commands/sample_inputs.h"
#include "ir/rewrite.h"
#include "support/error.h"
#include "support/files.h"

namespace sylvite {
namespace {

// Long enough for the least time of each kernel to settle.
constexpr double kSecondsPerMeasurement = 0.2;

Candidate Build(const Graph& graph, const CompileOptions& options,
                const std::vector<Tensor>& inputs, const RunOptions& device) {
  const CompiledModel model = Compile(Rewrite(graph), options);
  const auto executable = std::make_shared<Executable>(model);
  Candidate candidate = {.steps = model.steps};
  for (const Tensor& output : executable->Run(inputs, device)) {
    candidate.output_bytes.append(output.data<char>(), output.bytes().size());
  }
  candidate.measure = [executable, &inputs, &device] {
    std::vector<double> times;
    for (const StepCost& step : executable->Time(inputs, device, kSecondsPerMeasurement).steps) {
      times.push_back(static_cast<double>(step.cost));
    }
    return times;
  };
  return candidate;
}

}  // namespace

int TuneCommand(const Arguments& arguments) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point started = Clock::now();
  const Target& target = *TargetsOf(arguments).front();
  const Graph graph = ImportModel(arguments.model, arguments.import).graph;
  const std::vector<Tensor> inputs = SampleInputs(graph, arguments.data_folder);
  const RunOptions device = RunOptionsOf(arguments);
  CompileOptions options = CompileOptionsOf(arguments, target);
  options.progress = false;
  options.profile = true;

  // What the file holds already is kept, and the search goes on from there.
  const std::string& path = arguments.output_file;
  ScheduleFile file =
      std::filesystem::exists(path) ? ParseScheduleFile(ReadFile(path), path) : ScheduleFile();
  ScheduleEntries& saved = file[std::string(target.name)];
  ScheduleEntries start = options.schedules;
  start.insert(saved.begin(), saved.end());
  const auto save = [&](const ScheduleEntries& entries) {
    saved = entries;
    WriteFiles({{path, PrintScheduleFile(file)}});
  };

  const auto build = [&](const ScheduleEntries& entries) {
    options.schedules = entries;
    Candidate candidate = Build(graph, options, inputs, device);
    options.warn = CompileOptions().warn;  // Once is enough.
    return candidate;
  };
  TuneProgress last;
  const auto go_on = [&](const TuneProgress& progress) {
    if (progress.tried == 0) save(start);
    const double seconds = std::chrono::duration<double>(Clock::now() - started).count();
    std::cerr << std::format("{:4.0f} s: tried {} schedules, kept {}, {:.3f}x\n", seconds,
                             progress.tried, progress.kept, progress.speedup);
    last = progress;
    return seconds < arguments.budget_seconds;
  };
  const std::optional<ScheduleEntries> better = Tune(start, {build, go_on, save});
  if (!better) save(start);
  std::cout << std::format("target     {}\nspeed-up   {}\nwrote      {}\n", target.name,
                           better ? std::format("{:.3f}x", last.speedup) : "none found", path);
  return kExitOk;
}

}  // namespace sylvite
