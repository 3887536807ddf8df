#include "driver/commands/departure.h"

#include <algorithm>

#include "driver/commands/options.h"
#include "driver/data/npy.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {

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

std::vector<NamedValue> ComputeValues(const Trial& trial, const std::vector<std::string>& names) {
  Arguments arguments = trial.arguments;
  arguments.import.outputs = names;
  arguments.import.states.clear();
  std::erase_if(arguments.import.shapes, [&](const auto& entry) {
    return std::ranges::count(trial.model.outputs, entry.first, &ImportedModel::Entry::name) != 0 &&
           std::ranges::count(trial.model.inputs, entry.first, &ImportedModel::Entry::name) == 0;
  });
  arguments.max_workspace = arguments.max_flash = std::nullopt;
  arguments.schedule_file.clear();

  Graph graph = ImportModel(arguments.model, arguments.import).graph;
  const Interface interface(graph);
  const Executable executable(Compile(std::move(graph), CompileOptionsOf(arguments, trial.target)));
  return interface.FromPorts(
      executable.Run(interface.ToPorts(trial.inputs), RunOptionsOf(arguments)));
}

std::optional<std::string> FindDeparture(const Trial& trial, std::map<std::string, Tensor> expected,
                                         const Tolerance& tolerance) {
  if (expected.empty()) return std::nullopt;
  std::vector<std::string> names;
  std::vector<std::pair<std::string, Tensor>> in_order;  // With the node's origin.
  for (const auto& [origin, outputs] : trial.model.nodes) {
    for (const std::string& name : outputs) {
      const auto value = expected.extract(name);
      if (value.empty()) continue;
      names.push_back(name);
      in_order.emplace_back(origin, value.mapped());
    }
  }
  if (!expected.empty()) {
    throw UserError("no node of the main graph gives the inner value {}",
                    Quote(expected.begin()->first));
  }

  const std::vector<NamedValue> got = ComputeValues(trial, names);
  for (size_t i = 0; i < got.size(); ++i) {
    const auto& [origin, tensor] = in_order[i];
    const DType dtype = got[i].tensors.empty() ? tensor.dtype() : got[i].tensors[0].dtype();
    const NamedValue want = {names[i], {FromNumPyType(tensor, dtype)}};
    if (const auto difference = CompareValues(got[i], want, {}, tolerance)) {
      return std::format("the first node to depart is {}, in {}: {}", origin, Quote(names[i]),
                         *difference);
    }
  }
  return std::nullopt;
}

}  // namespace sylvite
