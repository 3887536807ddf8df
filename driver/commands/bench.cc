#include <algorithm>
#include <chrono>
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

#include "driver/commands/commands.h"
#include "driver/commands/report.h"
#include "driver/compile.h"
#include "driver/device.h"
#include "driver/peak.h"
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

// The steps that ran, slowest first. `peak` is in multiply-adds a second.
nlohmann::ordered_json ProfileOf(const std::vector<Step>& steps, const Timing& timing,
                                 double peak) {
  std::vector<nlohmann::ordered_json> rows;
  for (size_t i = 0; i < steps.size(); ++i) {
    const StepCost& cost = timing.steps[i];
    if (cost.launches == 0) continue;
    const double seconds = static_cast<double>(std::max<int64_t>(cost.nanoseconds, 1)) / 1e9;
    rows.push_back({{"ms", 1e3 * seconds},
                    {"launches", cost.launches},
                    {"multiply_adds", cost.multiply_adds},
                    {"share_of_peak", static_cast<double>(cost.multiply_adds) / seconds / peak},
                    {"result", steps[i].result},
                    {"method", steps[i].method},
                    {"nodes", steps[i].origins}});
  }
  std::ranges::stable_sort(rows, std::greater(),
                           [](const auto& row) { return row["ms"].template get<double>(); });
  return rows;
}

void PrintProfile(const nlohmann::ordered_json& rows) {
  constexpr std::string_view kColumns = "{:>10}{:>7}{:>10}{:>9}  {}\n";
  double total = 0;
  for (const auto& row : rows) total += row["ms"].get<double>();
  std::cout << '\n' << std::format(kColumns, "ms", "share", "launches", "of peak", "kernel");
  auto percent = [](double share) { return share > 0 ? std::format("{:.1f}%", 100 * share) : "-"; };
  for (const auto& row : rows) {
    const double ms = row["ms"];
    std::cout << std::format(
        kColumns, std::format("{:.4f}", ms), percent(ms / total), row["launches"].get<int64_t>(),
        percent(row["share_of_peak"]),
        row["result"].get<std::string>() + " " + row["method"].get<std::string>());
    for (const auto& node : row["nodes"])
      std::cout << std::format(kColumns, "", "", "", "", "  " + node.get<std::string>());
  }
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
  const CompiledModel model = Compile(
      std::move(graph), {.target = &target, .progress = true, .profile = arguments.profile});
  const std::chrono::duration<double> compile_time = Clock::now() - start;
  const Timing timing = Executable(model).Time(inputs, {.threads = arguments.threads});
  nlohmann::ordered_json row = {{"target", target.name},
                                {"threads", arguments.threads},
                                {"compile_s", compile_time.count()},
                                {"code_bytes", model.code_bytes},
                                {"weight_bytes", model.memory.weight_bytes},
                                {"workspace_bytes", timing.workspace_bytes},
                                {"min_ms", timing.milliseconds.front()},
                                {"median_ms", timing.milliseconds[timing.milliseconds.size() / 2]}};
  if (arguments.profile) {
    row["profile"] =
        ProfileOf(model.steps, timing, MeasureMultiplyAddPeak(target) * arguments.threads);
  }
  return row;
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
  constexpr std::string_view kColumns = "{:<15}{:>7}{:>11}{:>11}{:>11}{:>11}{:>11}{:>11}\n";
  for (size_t i = 0; i < targets.size(); ++i) {
    const nlohmann::ordered_json row = Measure(arguments, *targets[i]);
    if (arguments.json) {
      std::cout << row.dump() << '\n';
      continue;
    }
    if (i == 0 || arguments.profile) {
      std::cout << std::format(kColumns, "target", "threads", "min ms", "median ms", "compile s",
                               "code", "weights", "workspace");
    }
    auto number = [&](const char* key) { return std::format("{:.3f}", row[key].get<double>()); };
    std::cout << std::format(kColumns, targets[i]->name, arguments.threads, number("min_ms"),
                             number("median_ms"), number("compile_s"), ByteText(row["code_bytes"]),
                             ByteText(row["weight_bytes"]), ByteText(row["workspace_bytes"]));
    if (arguments.profile) PrintProfile(row["profile"]);
  }
  return kExitOk;
}

}  // namespace sylvite
