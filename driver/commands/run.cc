#include <algorithm>
#include <cmath>
#include <filesystem>
#include <iostream>

#include "driver/commands/commands.h"
#include "driver/commands/import_for_data.h"
#include "driver/commands/options.h"
#include "driver/commands/overflow.h"
#include "driver/compile.h"
#include "driver/data/compare.h"
#include "driver/data/tensor_files.h"
#include "driver/execute/device.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

constexpr int64_t kElementsShown = 10;

std::string Summarise(const Tensor& tensor) {
  std::string text = ToString(tensor.type()) + "\n ";
  for (int64_t i = 0; i < std::min(tensor.count(), kElementsShown); ++i) {
    text += " " + ElementText(tensor, i);
  }
  if (tensor.count() <= kElementsShown) return text;
  if (tensor.dtype() == DType::kString) return text + " ...";

  int64_t least = 0;
  int64_t most = 0;
  int64_t nans = 0;
  double sum = 0;
  for (int64_t i = 0; i < tensor.count(); ++i) {
    const double value = tensor.DoubleAt(i);
    if (std::isnan(value)) {
      ++nans;
      continue;
    }
    sum += value;
    if (!(tensor.DoubleAt(least) <= value)) least = i;
    if (!(tensor.DoubleAt(most) >= value)) most = i;
  }
  text += std::format(" ...\n  min {}, max {} (element {}), mean {:.6g}",
                      ElementText(tensor, least), ElementText(tensor, most), most,
                      sum / static_cast<double>(tensor.count() - nans));
  return nans == 0 ? text : std::format("{}, {} NaN", text, nans);
}

std::string Summarise(const NamedValue& value, const Slot& slot) {
  if (!value.present) return "none";
  if (slot.labels) return Summarise(value.tensors[0]) + "\n  labels: " + Summarise(*slot.labels);
  if (!slot.is_sequence) return Summarise(value.tensors[0]);
  const int64_t length = std::ssize(value.tensors);
  std::string text = std::format("a sequence of {}", length);
  for (int64_t i = 0; i < std::min(length, kElementsShown); ++i) {
    text += std::format("\n {}: {}", i, Summarise(value.tensors[i]));
  }
  return length > kElementsShown ? text + "\n ..." : text;
}

// The library's messages name dimensions, but cannot give their sizes.
std::vector<Tensor> RunOrExplain(const Executable& executable, const std::vector<Port>& ports,
                                 const std::vector<Tensor>& inputs, const Target& target,
                                 const Arguments& arguments) {
  try {
    return RunToFirstOverflow(executable, inputs, arguments.model, target, arguments);
  } catch (const RunFailed& failure) {
    if (failure.status != SYLVITE_BAD_ARGUMENT) throw;
    std::string shapes;
    for (size_t i = 0; i < ports.size(); ++i) {
      shapes += std::format("; {} is {}", Quote(ports[i].name), ToString(inputs[i].type()));
    }
    throw UserError("{}{}", failure.what(), shapes);
  }
}

}  // namespace

int RunCommand(const Arguments& arguments) {
  const Target& target = *TargetsOf(arguments).front();
  const bool has_data_set = !arguments.data_folder.empty();
  Arguments settled = arguments;
  auto [model, given] = ImportForGivenInputs(settled);
  Graph& graph = model.graph;
  const Interface interface(graph);
  const std::vector<Tensor> inputs = interface.ToPorts(given);
  const std::vector<Slot>& slots = interface.outputs();
  const std::vector<Port> ports = graph.inputs;
  const Executable executable(Compile(std::move(graph), CompileOptionsOf(arguments, target)));
  const std::vector<NamedValue> outputs =
      interface.FromPorts(RunOrExplain(executable, ports, inputs, target, settled));

  std::vector<std::filesystem::path> paths;
  if (!arguments.output_folder.empty()) {
    paths = WriteOutputs(outputs, slots, arguments.output_folder,
                         has_data_set ? OutputFormat::kDataSet : OutputFormat::kNumPy);
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    std::cout << Escape(slots[i].name) << ": " << Summarise(outputs[i], slots[i]) << '\n';
  }
  for (const auto& path : paths) std::cout << "wrote " << path.string() << '\n';
  return kExitOk;
}

}  // namespace sylvite
