#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/compile.h"
#include "driver/device.h"
#include "driver/tensor_files.h"
#include "ir/error.h"
#include "ir/quote.h"

namespace sylvite {
namespace {

// Each dimension is at its bound. Floats are seeded noise, and the rest is 0: a valid index.
std::vector<Tensor> InventInputs(const Graph& graph) {
  for (const Port& port : graph.inputs) {
    if (port.role == Port::Role::kElements) {
      throw UserError("input {} is a sequence; give --data DIR", Quote(port.name));
    }
  }
  std::mt19937 generator(1);
  std::uniform_real_distribution<double> noise(-1, 1);
  std::vector<Tensor> inputs;
  for (const auto& parameter : graph.body.parameters) {
    std::vector<int64_t> extents;
    int64_t count = 1;
    for (const Dim& extent : parameter->shape()) {
      if (extent.symbol() != nullptr && extent.range().max == kMaxDim) {
        throw UserError("dimension {0} is dynamic; give --data DIR, or a size as in --dim {1}=1",
                        Quote(extent.symbol()->name), Escape(extent.symbol()->name));
      }
      extents.push_back(extent.range().max);
      if ((count *= extents.back()) > kMaxDim) {
        throw UserError("at its bounds, an input has more than {} elements", kMaxDim);
      }
    }
    std::vector<double> values(count);
    if (IsFloat(parameter->dtype())) {
      for (double& value : values) value = noise(generator);
    }
    inputs.push_back(Tensor::FromDoubles(parameter->dtype(), extents, values));
  }
  return inputs;
}

nlohmann::ordered_json Measure(const Arguments& arguments, const Target& target) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Graph graph = ImportModel(arguments.model, arguments.import).graph;
  const Interface interface(graph);
  const std::vector<Tensor> inputs =
      arguments.data_folder.empty()
          ? InventInputs(graph)
          : interface.ToPorts(ReadDataSet(arguments.data_folder, "input", interface.inputs()));
  const CompiledModel model = Compile(std::move(graph), {.target = &target, .progress = true});
  const std::chrono::duration<double> compile_time = Clock::now() - start;
  const Timing timing = Executable(model).Time(inputs, {.threads = arguments.threads});
  return {{"target", target.name},
          {"threads", arguments.threads},
          {"compile_s", compile_time.count()},
          {"code_bytes", model.code_bytes},
          {"weight_bytes", model.memory.weight_bytes},
          {"workspace_bytes", timing.workspace_bytes},
          {"min_ms", timing.milliseconds.front()},
          {"median_ms", timing.milliseconds[timing.milliseconds.size() / 2]}};
}

}  // namespace

int BenchCommand(const Arguments& arguments) {
  std::vector<const Target*> targets;
  for (const std::string& name : arguments.targets) {
    targets.push_back(&ResolveTarget(name));
    if (!RunsNatively(*targets.back())) {
      throw UserError("bench times only on the host, which cannot run {} itself", name);
    }
  }
  constexpr std::string_view kColumns = "{:<12}{:>8}{:>11}{:>11}{:>11}{:>11}{:>11}{:>11}\n";
  for (size_t i = 0; i < targets.size(); ++i) {
    const nlohmann::ordered_json row = Measure(arguments, *targets[i]);
    if (arguments.json) {
      std::cout << row.dump() << '\n';
      continue;
    }
    if (i == 0) {
      std::cout << std::format(kColumns, "target", "threads", "min ms", "median ms", "compile s",
                               "code", "weights", "workspace");
    }
    auto number = [&](const char* key) { return std::format("{:.3f}", row[key].get<double>()); };
    std::cout << std::format(kColumns, targets[i]->name, arguments.threads, number("min_ms"),
                             number("median_ms"), number("compile_s"), ByteText(row["code_bytes"]),
                             ByteText(row["weight_bytes"]), ByteText(row["workspace_bytes"]));
  }
  return kExitOk;
}

}  // namespace sylvite
