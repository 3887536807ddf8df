#include "driver/commands/import_for_data.h"

#include <algorithm>
#include <ranges>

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
    const Shape& shape = std::ranges::find(ports, name, &Port::name)->shape.value();
    if (axis >= extents.size()) continue;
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

}  // namespace sylvite
