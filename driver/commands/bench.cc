#include <algorithm>
#include <chrono>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "driver/commands/commands.h"
#include "driver/commands/options.h"
#include "driver/commands/sample_inputs.h"
#include "driver/execute/peak.h"
#include "driver/report/text.h"

namespace sylvite {
namespace {

using Json = nlohmann::ordered_json;

// The steps that ran, dearest first. `peak` is in multiply-adds a second, or 0 if it is not known.
Json ProfileOf(const std::vector<Step>& steps, const Timing& timing, double peak) {
  std::multimap<int64_t, Json, std::greater<>> by_cost;
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto [cost, launches, multiply_adds] = timing.steps[i];
    if (launches == 0) continue;
    const double seconds = static_cast<double>(std::max<int64_t>(cost, 1)) / 1e9;
    Json row = timing.work ? Json{{"work", cost}} : Json{{"ms", 1e3 * seconds}};
    row["launches"] = launches;
    row["multiply_adds"] = multiply_adds;
    const int64_t bytes = steps[i].bytes.value_or(0) * launches;
    if (steps[i].bytes) row["bytes"] = bytes;
    if (peak > 0) {
      static const double bandwidth = MeasureMemoryBandwidth();
      const double share = static_cast<double>(multiply_adds) / seconds / peak;
      row["share_of_peak"] = share;
      row["share_of_roofline"] = std::max(share, static_cast<double>(bytes) / seconds / bandwidth);
    }
    row["result"] = steps[i].result;
    row["kernel"] = steps[i].kernel;
    row["method"] = steps[i].method;
    row["nodes"] = steps[i].origins;
    by_cost.emplace(cost, std::move(row));
  }
  Json rows = Json::array();
  for (auto& [cost, row] : by_cost) rows.push_back(std::move(row));
  return rows;
}

void PrintProfile(const Json& rows, bool is_work) {
  constexpr std::string_view kColumns = "{:>10}{:>7}{:>10}{:>9}  {}\n";
  const char* unit = is_work ? "work" : "ms";
  double total = 0;
  for (const auto& row : rows) total += row[unit].get<double>();
  std::cout << '\n' << std::format(kColumns, unit, "share", "launches", "of peak", "kernel");
  auto percent = [](double share) { return share > 0 ? std::format("{:.1f}%", 100 * share) : "-"; };
  for (const auto& row : rows) {
    const double cost = row[unit];
    std::cout << std::format(
        kColumns, std::format("{:.{}f}", cost, is_work ? 0 : 4), percent(cost / total),
        row["launches"].get<int64_t>(), percent(row.value("share_of_peak", 0.0)),
        row["result"].get<std::string>() + " " + row["method"].get<std::string>());
    for (const auto& node : row["nodes"])
      std::cout << std::format(kColumns, "", "", "", "", "  " + node.get<std::string>());
  }
}

Json Measure(const Arguments& arguments, const Target& target) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  Graph graph = ImportModel(arguments.model, arguments.import).graph;
  const std::vector<Tensor> inputs = SampleInputs(graph, arguments.data_folder);
  const CompiledModel model = Compile(std::move(graph), CompileOptionsOf(arguments, target));
  const std::chrono::duration<double> compile_time = Clock::now() - start;
  const Timing timing = Executable(model).Time(inputs, RunOptionsOf(arguments));
  Json row = {{"target", target.name},
              {"threads", arguments.threads},
              {"compile_s", compile_time.count()},
              {"code_bytes", model.code_bytes},
              {"weight_bytes", model.memory.weight_bytes},
              {"workspace_bytes", timing.workspace_bytes}};
  if (timing.work) {
    row["work"] = *timing.work;
  } else {
    row["min_ms"] = timing.milliseconds.front();
    row["median_ms"] = timing.milliseconds[timing.milliseconds.size() / 2];
  }
  if (arguments.profile) {
    const bool knows_peak = !timing.work && arguments.board.empty() && target.isa.float_dot().fused;
    row["profile"] = ProfileOf(model.steps, timing,
                               knows_peak ? MeasureMultiplyAddPeak(target) * arguments.threads : 0);
  }
  return row;
}

}  // namespace

int BenchCommand(const Arguments& arguments) {
  constexpr std::string_view kColumns = "{:<16}{:>7}{:>11}{:>11}{:>11}{:>11}{:>11}{:>11}{:>11}\n";
  const std::vector<const Target*> targets = TargetsOf(arguments);
  for (size_t i = 0; i < targets.size(); ++i) {
    const Json row = Measure(arguments, *targets[i]);
    if (arguments.json) {
      std::cout << row.dump() << '\n';
      continue;
    }
    if (i == 0 || arguments.profile) {
      std::cout << std::format(kColumns, "target", "threads", "min ms", "median ms", "M work",
                               "compile s", "code", "weights", "workspace");
    }
    auto number = [&](const char* key, double unit = 1) {
      return row.contains(key) ? std::format("{:.3f}", row[key].get<double>() / unit) : "-";
    };
    std::cout << std::format(kColumns, targets[i]->name, arguments.threads, number("min_ms"),
                             number("median_ms"), number("work", 1e6), number("compile_s"),
                             ByteText(row["code_bytes"]), ByteText(row["weight_bytes"]),
                             ByteText(row["workspace_bytes"]))
              << std::flush;
    if (arguments.profile) PrintProfile(row["profile"], row.contains("work"));
  }
  return kExitOk;
}

}  // namespace sylvite
