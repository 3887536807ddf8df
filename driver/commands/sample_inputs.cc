#include "driver/commands/sample_inputs.h"

#include <algorithm>
#include <random>

#include "driver/data/frames.h"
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
  const Signature signature = MakeSignature(graph, "model");
  while (inputs.size() < graph.inputs.size()) {
    if (graph.inputs[inputs.size()].role == Port::Role::kFrame) {
      const auto fields = FrameFields(std::span(signature.inputs).subspan(inputs.size()));
      std::ranges::copy(PackFrame(fields, InventFrame(fields, generator())),
                        std::back_inserter(inputs));
      continue;
    }
    const auto& parameter = graph.body.parameters[inputs.size()];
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

// A dimension with no bound is 1 on the first axis, which is mostly a batch.
std::vector<int64_t> ChooseExtents(const TensorField& field,
                                   std::map<Dim, int64_t, DimOrder>& chosen) {
  constexpr int64_t kTypicalExtent = 64;
  std::vector<int64_t> extents;
  for (const Dim& extent : field.shape.value()) {
    const auto [min, max] = extent.range();
    const int64_t typical = std::max(min, extents.empty() ? 1 : kTypicalExtent);
    extents.push_back(chosen.emplace(extent, max < kMaxDim ? max : typical).first->second);
  }
  if (field.growth) extents[field.growth->axis] = 0;
  if (Product(ToShape(extents)).range().max > kMaxDim)
    throw UserError("at its bounds, input {} has more than {} elements", Quote(field.name),
                    kMaxDim);
  return extents;
}

// Bytes are mostly pixels or quantised values. Wider integers are indices and masks, for which 0
// and 1 are safe.
Tensor Noise(DType dtype, const std::vector<int64_t>& extents, std::mt19937_64& random) {
  const int least = dtype == DType::kI8 ? -128 : 0;
  const int most = dtype == DType::kI8 || dtype == DType::kU8 ? least + 255 : 1;
  std::vector<double> values(Product(ToShape(extents)).offset());
  for (double& value : values) {
    value = IsFloat(dtype) ? std::uniform_real_distribution<double>(-1, 1)(random)
                           : std::uniform_int_distribution(least, most)(random);
  }
  return Tensor::FromDoubles(dtype, extents, values);
}

}  // namespace

std::vector<NamedValue> SeededValues(const Interface& interface, uint64_t seed) {
  std::mt19937_64 random(seed);
  std::map<Dim, int64_t, DimOrder> chosen;
  const std::span fields = interface.signature().inputs;
  std::vector<NamedValue> values;
  for (const Slot& slot : interface.inputs()) {
    const auto field = std::ranges::find(fields, slot.name, &Field::name);
    if (slot.is_optional) {
      values.push_back({.name = slot.name, .present = false});
    } else if (field->role == Port::Role::kFrame) {
      values.push_back({slot.name, {InventFrame(FrameFields({field, fields.end()}), random())}});
    } else if (field->role == Port::Role::kTensor && !slot.is_map) {
      values.push_back({slot.name, {Noise(field->dtype, ChooseExtents(*field, chosen), random)}});
    } else {
      throw UserError(
          "input {} is not a tensor of numbers, so give the inputs with --input or --data",
          Quote(slot.name));
    }
  }
  return values;
}

std::vector<Tensor> SampleInputs(const Graph& graph, const std::string& data_folder) {
  if (data_folder.empty()) return InventInputs(graph);
  const Interface interface(graph);
  return interface.ToPorts(ReadDataSet(data_folder, "input", interface.inputs()));
}

}  // namespace sylvite
