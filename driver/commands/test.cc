#include <filesystem>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>

#include "driver/commands/commands.h"
#include "driver/commands/import_for_data.h"
#include "driver/commands/options.h"
#include "driver/commands/overflow.h"
#include "driver/compile.h"
#include "driver/data/compare.h"
#include "driver/data/npy.h"
#include "driver/data/tensor_files.h"
#include "driver/execute/device.h"
#include "driver/report/text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/quote.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

Tolerance ReadTolerance(const fs::path& folder) {
  Tolerance tolerance;
  const fs::path path = folder / (fs::exists(folder / "case.json") ? "case.json" : "data.json");
  if (!fs::exists(path)) return tolerance;
  try {
    const auto json = nlohmann::json::parse(ReadFile(path));
    tolerance.rtol = json.value("rtol", tolerance.rtol);
    tolerance.atol = json.value("atol", tolerance.atol);
    if (json.contains("l2") && !json["l2"].is_null()) tolerance.l2 = json["l2"].get<double>();
  } catch (const nlohmann::json::exception& error) {
    throw UserError("{}: {}", path.string(), error.what());
  }
  return tolerance;
}

std::vector<fs::path> FindDataSets(const fs::path& folder) {
  // Ordering by length first puts 10 after 9.
  std::map<std::pair<size_t, std::string>, fs::path> ordered;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename();
    if (name.starts_with("test_data_set_") && entry.is_directory()) {
      ordered[{name.size(), name}] = entry.path();
    }
  }
  if (ordered.empty()) throw UserError("there is no test_data_set_K folder to check it against");
  std::vector<fs::path> data_sets;
  for (const auto& [key, path] : ordered) data_sets.push_back(path);
  return data_sets;
}

std::optional<std::string> CompareValues(const NamedValue& got, const NamedValue& want,
                                         const Slot& slot, const Tolerance& tolerance) {
  if (got.present != want.present) {
    return got.present ? "got a value, want none" : "got none, want a value";
  }
  if (got.tensors.size() != want.tensors.size()) {
    return std::format("got a sequence of {}, want {}", got.tensors.size(), want.tensors.size());
  }
  for (size_t i = 0; i < want.tensors.size(); ++i) {
    if (auto difference = FindDifference(got.tensors[i], want.tensors[i], tolerance)) {
      return slot.is_sequence ? std::format("tensor {}: {}", i, *difference) : *difference;
    }
  }
  return std::nullopt;
}

// The inner values are outputs of a second library, so that the first is the one that would ship.
// Says which node is the first whose result is not the expected one, if any is.
std::optional<std::string> FindDeparture(const fs::path& data_set, const ImportedModel& model,
                                         const Tolerance& tolerance, const Target& target,
                                         Arguments arguments) {
  std::map<std::string, Tensor> given = ReadInnerValues(data_set);
  if (given.empty()) return std::nullopt;
  std::vector<std::pair<std::string, Tensor>> expected;  // With the node's origin.
  arguments.import.outputs.clear();
  arguments.import.states.clear();
  std::erase_if(arguments.import.shapes, [&](const auto& entry) {
    return std::ranges::count(model.outputs, entry.first, &ImportedModel::Entry::name) != 0 &&
           std::ranges::count(model.inputs, entry.first, &ImportedModel::Entry::name) == 0;
  });
  arguments.max_workspace = arguments.max_flash = std::nullopt;
  arguments.schedule_file.clear();
  for (const auto& [origin, outputs] : model.nodes) {
    for (const std::string& name : outputs) {
      const auto value = given.extract(name);
      if (value.empty()) continue;
      arguments.import.outputs.push_back(name);
      expected.emplace_back(origin, value.mapped());
    }
  }
  if (!given.empty()) {
    throw UserError("no node of the main graph gives the inner value {}",
                    Quote(given.begin()->first));
  }

  Graph graph = ImportModel(data_set.parent_path() / "model.onnx", arguments.import).graph;
  const Interface interface(graph);
  const Executable executable(Compile(std::move(graph), CompileOptionsOf(arguments, target)));
  const std::vector<NamedValue> got = interface.FromPorts(
      executable.Run(interface.ToPorts(ReadDataSet(data_set, "input", interface.inputs())),
                     RunOptionsOf(arguments)));
  for (size_t i = 0; i < got.size(); ++i) {
    const Slot& slot = interface.outputs()[i];
    const auto& [origin, tensor] = expected[i];
    const DType dtype = got[i].tensors.empty() ? tensor.dtype() : got[i].tensors[0].dtype();
    const NamedValue want = {slot.name, {FromNumPyType(tensor, dtype)}};
    if (const auto difference = CompareValues(got[i], want, slot, tolerance)) {
      return std::format("the first node to depart is {}, in {}: {}", origin, Quote(slot.name),
                         *difference);
    }
  }
  return std::nullopt;
}

// Throws UserError with a line for each thing that is wrong.
void CheckCase(const fs::path& folder, const Target& target, Arguments arguments) {
  if (!fs::exists(folder / "model.onnx")) {
    throw UserError("a case is a folder that holds model.onnx, and this is not one");
  }
  const std::vector<fs::path> data_sets = FindDataSets(folder);
  const Tolerance tolerance = ReadTolerance(folder);
  auto read = [&](const Interface& interface) {
    std::vector<std::vector<NamedValue>> calls;
    for (const fs::path& data_set : data_sets)
      calls.push_back(ReadDataSet(data_set, "input", interface.inputs()));
    return calls;
  };
  ImportedModel model = ImportForData(folder / "model.onnx", arguments.import, read);
  const Interface interface(model.graph);
  const std::vector<Slot>& outputs = interface.outputs();
  const Executable executable(Compile(std::move(model.graph), CompileOptionsOf(arguments, target)));

  std::string report;
  for (const fs::path& data_set : data_sets) {
    auto note = [&](const std::string& fault) {
      report += (report.empty() ? "" : "\n") + data_set.filename().string() + ": " + fault;
    };
    try {
      const std::vector<NamedValue> want = ReadDataSet(data_set, "output", outputs);
      const std::vector<Tensor> inputs =
          interface.ToPorts(ReadDataSet(data_set, "input", interface.inputs()));
      const std::vector<NamedValue> got = interface.FromPorts(
          RunToFirstOverflow(executable, inputs, folder / "model.onnx", target, arguments));
      for (size_t i = 0; i < want.size(); ++i) {
        if (auto difference = CompareValues(got[i], want[i], outputs[i], tolerance)) {
          note(std::format("output {}: {}", Quote(outputs[i].name), *difference));
        }
      }
      if (auto departure = FindDeparture(data_set, model, tolerance, target, arguments)) {
        note(*departure);
      }
    } catch (const UserError& error) {
      note(error.what());
    }
  }
  if (!report.empty()) throw UserError("{}", report);
}

}  // namespace

int TestCommand(const Arguments& arguments) {
  const std::vector<const Target*> targets = TargetsOf(arguments);
  int passed = 0;
  int failed = 0;
  int status = kExitOk;
  for (const std::string& folder : arguments.cases) {
    for (const Target* target : targets) {
      const std::string title = std::format("{} ({})\n", Escape(folder), target->name);
      auto fail = [&](int severity, const std::string& report) {
        ++failed;
        status = std::max(status, severity);
        std::cout << "FAIL " << title << PrefixLines("  ", report) << std::flush;
      };
      try {
        CheckCase(folder, *target, arguments);
        ++passed;
        std::cout << "PASS " << title << std::flush;
      } catch (const UserError& error) {
        fail(kExitUserError, error.what());
      } catch (const fs::filesystem_error& error) {
        fail(kExitUserError, error.what());
      } catch (const std::exception& error) {
        fail(kExitInternalError, std::string("internal error: ") + error.what());
      }
    }
  }
  std::cout << passed << " passed, " << failed << " failed\n";
  return status;
}

}  // namespace sylvite
