#include "driver/commands/import_for_data.h"

#include <algorithm>
#include <ranges>

#include "driver/data/tensor_files.h"

namespace sylvite {
namespace {

// Whether the axes differ from each other, or from what --shape or --fix of one has made of all.
bool Disagree(const std::vector<std::pair<std::string, size_t>>& axes, const Graph& graph,
              const std::vector<NamedValue>& inputs) {
  std::optional<int64_t> earlier;
  for (const auto& [name, axis] : axes) {
    const auto input = std::ranges::find(inputs, name, &NamedValue::name);
    if (input == inputs.end() || input->tensors.size() != 1) continue;
    const std::vector<int64_t>& extents = input->tensors[0].extents();
    const auto ports = std::views::reverse(graph.inputs);  // An optional's tensor is its last.
    const Port& port = *std::ranges::find(ports, name, &Port::name);
    if (axis >= extents.size() || port.role == Port::Role::kPixels ||
        port.role == Port::Role::kChroma)
      continue;
    const Shape& shape = port.shape.value();
    if (extents[axis] != earlier.value_or(extents[axis]) ||
        ProvablyDifferent(shape[axis], extents[axis]))
      return true;
    earlier = extents[axis];
  }
  return false;
}

}  // namespace

ImportedModel ImportForData(const std::filesystem::path& path, ImportOptions& options,
                            const CallReader& read) {
  ImportedModel model = ImportModel(path, options);
  if (model.shared_names.empty()) return model;
  const Interface interface(model.graph);
  const size_t parted_before = options.parted.size();
  for (std::vector<NamedValue> inputs : read(interface)) {
    for (size_t i = 0; i < inputs.size(); ++i) inputs[i].name = interface.inputs()[i].name;
    for (const auto& [name, axes] : model.shared_names) {
      if (Disagree(axes, model.graph, inputs)) options.parted.insert(name);
    }
  }
  if (options.parted.size() == parted_before) return model;
  model = {};  // Its weights are not held twice.
  return ImportModel(path, options);
}

std::pair<ImportedModel, std::vector<NamedValue>> ImportForGivenInputs(Arguments& arguments) {
  // The files are read once, since one may be a pipe.
  std::optional<std::vector<NamedValue>> given;
  auto read = [&](const Interface& interface) {
    if (!given) {
      given = arguments.data_folder.empty()
                  ? ReadNamedInputs(arguments.inputs, interface.inputs(), arguments.import.cameras)
                  : ReadDataSet(arguments.data_folder, "input", interface.inputs());
    }
    return std::vector(1, *given);
  };
  ImportedModel model = ImportForData(arguments.model, arguments.import, read);
  std::vector<NamedValue> inputs = read(Interface(model.graph)).front();
  return {std::move(model), std::move(inputs)};
}

}  // namespace sylvite
