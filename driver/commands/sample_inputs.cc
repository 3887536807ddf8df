#include "driver/commands/sample_inputs.h"

#include <random>

#include "driver/data/tensor_files.h"
#include "support/error.h"
#include "support/quote.h"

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

}  // namespace

std::vector<Tensor> SampleInputs(const Graph& graph, const std::string& data_folder) {
  if (data_folder.empty()) return InventInputs(graph);
  const Interface interface(graph);
  return interface.ToPorts(ReadDataSet(data_folder, "input", interface.inputs()));
}

}  // namespace sylvite
