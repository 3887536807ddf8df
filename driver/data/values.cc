#include "driver/data/values.h"

#include <algorithm>
#include <map>
#include <optional>
#include <ranges>

#include "driver/data/frames.h"
#include "driver/data/npy.h"
#include "frontend/file/string_tensor.h"
#include "ir/elements.h"
#include "ir/evaluate.h"
#include "runtime/sylvite.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

std::optional<Tensor> LabelsOf(const TensorField& field) {
  if (const auto* integers = std::get_if<Ints>(&field.labels)) {
    return Tensor::FromInts(DType::kI64, {std::ssize(*integers)}, *integers);
  }
  const auto* strings = std::get_if<std::vector<std::string>>(&field.labels);
  return strings != nullptr ? std::optional(MakeStrings(*strings)) : std::nullopt;
}

// Strings become text. All else is checked when the model is run.
Tensor ToPort(const TensorField& field, Tensor tensor) {
  const bool is_text = field.role == Port::Role::kText;
  // The file of an empty map does not tell its values' type.
  if (field.of_map == TensorField::OfMap::kValues && tensor.count() == 0) {
    tensor = Tensor(is_text ? DType::kString : field.dtype, tensor.extents());
  }
  if (!is_text) return FromNumPyType(tensor, field.dtype);
  const Type type = {DType::kString, {field.shape->begin(), field.shape->end() - 1}};
  if (tensor.dtype() != DType::kString ||
      !std::ranges::equal(tensor.type().shape, type.shape, std::not_fn(ProvablyDifferent))) {
    throw UserError("input {} must be {}, but is {}", Quote(field.name), ToString(type),
                    ToString(tensor.type()));
  }
  const Interval widths = field.shape->back().range();
  const Tensor text = StringsToText(tensor, widths.min);
  if (text.extents().back() > widths.max) {
    throw UserError("input {} has a string of {} bytes, but its width is at most {}",
                    Quote(field.name), text.extents().back(), widths.max);
  }
  return text;
}

std::vector<Slot> GroupFields(const std::vector<TensorField>& fields) {
  std::vector<Slot> slots;
  Slot slot;
  for (const TensorField& field : fields) {
    // The lengths come last, and follow from the values.
    const auto has_this_length = [&](const TensorField& cache) {
      return field.is_state && cache.growth && cache.growth->length == field.name;
    };
    if (std::ranges::any_of(fields, has_this_length)) continue;
    if (field.role == Port::Role::kPixels || field.role == Port::Role::kChroma) continue;
    slot.name = field.name;
    slot.is_state = field.is_state;
    if (field.role == Port::Role::kPresent) {
      slot.is_optional = true;
    } else if (field.role == Port::Role::kElements) {
      slot.is_sequence = true;
    } else if (field.of_map == TensorField::OfMap::kKeys) {
      slot.is_map = true;
    } else {
      slot.labels = LabelsOf(field);
      slots.push_back(std::exchange(slot, {}));
    }
  }
  return slots;
}

// The last field of that name.
size_t IndexOf(const std::vector<TensorField>& fields, const std::string& name) {
  return fields.rend() - std::ranges::find(fields | std::views::reverse, name, &Field::name) - 1;
}

// Fills each state that grows up to its capacity, and notes its length.
void FillCaches(std::vector<std::optional<Tensor>>& tensors,
                const std::vector<TensorField>& fields) {
  tensors.resize(fields.size());
  for (size_t i = 0; i < fields.size(); ++i) {
    const std::optional<Port::Growth>& growth = fields[i].growth;
    std::optional<Tensor>& given = tensors[i];
    if (!growth || !given || std::ssize(given->extents()) != fields[i].rank) continue;
    const int64_t used = given->extents()[growth->axis];
    const Dim capacity = fields[i].shape.value()[growth->axis];
    std::optional<Tensor>& length = tensors[IndexOf(fields, growth->length)];
    if (used > capacity.offset() || (length && length->IntAt(0) != used)) {
      throw UserError("input {} is {}, but {} must be {}", Quote(fields[i].name),
                      ToString(given->type()), Quote(growth->length),
                      length ? std::to_string(length->IntAt(0)) : "in 0.." + ToString(capacity));
    }
    length = Tensor::FromInts(DType::kI64, {}, {used});
    Pad pad{Shape(fields[i].rank, 0), Shape(fields[i].rank, 0)};
    pad.after[growth->axis] = capacity - used;
    given = EvaluateOp(pad, {*given, Tensor(given->dtype(), {})});
  }
}

// Zeros stand in for what is absent, in a shape that agrees with the other inputs.
std::vector<Tensor> FillGaps(const std::vector<std::optional<Tensor>>& given,
                             const std::vector<TensorField>& fields) {
  std::map<Dim, int64_t, DimOrder> bound;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (!given[i] || given[i]->extents().size() != fields[i].shape->size()) continue;
    for (int axis = 0; axis < fields[i].rank; ++axis) {
      const Dim& extent = (*fields[i].shape)[axis];
      if (!extent.constant()) bound.emplace(extent, given[i]->extents()[axis]);
    }
  }
  auto zeros = [&](const TensorField& field) {
    std::vector<int64_t> extents;
    for (const Dim& extent : *field.shape) {
      extents.push_back(bound.emplace(extent, extent.range().min).first->second);
    }
    return Tensor(field.dtype, extents);
  };
  std::vector<Tensor> tensors;
  for (size_t i = 0; i < fields.size(); ++i) {
    tensors.push_back(given[i] ? *given[i] : zeros(fields[i]));
  }
  return tensors;
}

}  // namespace

Interface::Interface(const Graph& graph)
    : signature_(MakeSignature(graph, "model")),
      inputs_(GroupFields(signature_.inputs)),
      outputs_(GroupFields(signature_.outputs)) {}

std::vector<Tensor> Interface::ToPorts(const std::vector<NamedValue>& values) const {
  std::vector<std::optional<Tensor>> tensors;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const NamedValue& value = values.at(i);
    if (inputs_[i].is_optional) {
      tensors.emplace_back(Tensor::FromInts(DType::kBool, {}, {value.present}));
    }
    if (!value.present) {
      tensors.resize(tensors.size() + (inputs_[i].is_sequence ? 2 : 1));
    } else if (signature_.inputs[tensors.size()].role == Port::Role::kFrame) {
      const auto fields = FrameFields(std::span(signature_.inputs).subspan(tensors.size()));
      std::ranges::copy(PackFrame(fields, value.tensors.at(0)), std::back_inserter(tensors));
    } else if (!inputs_[i].is_sequence) {
      for (const Tensor& tensor : value.tensors) {
        tensors.emplace_back(ToPort(signature_.inputs.at(tensors.size()), tensor));
      }
    } else {
      try {
        std::ranges::copy(PackSequence(signature_.inputs[tensors.size()].dtype, value.tensors),
                          std::back_inserter(tensors));
      } catch (const UserError& error) {
        throw UserError("input {}: {}", Quote(inputs_[i].name), error.what());
      }
    }
  }
  FillCaches(tensors, signature_.inputs);
  return FillGaps(tensors, signature_.inputs);
}

std::vector<NamedValue> Interface::FromPorts(const std::vector<Tensor>& tensors) const {
  std::vector<NamedValue> values;
  auto next = tensors.begin();
  for (const Slot& slot : outputs_) {
    NamedValue& value = values.emplace_back(slot.name);
    if (slot.is_optional) value.present = next++->IntAt(0) != 0;
    if (value.present) {
      value.tensors = slot.is_sequence ? UnpackSequence(next[0], next[1]) : std::vector{next[0]};
    }
    if (value.present && signature_.outputs[next - tensors.begin()].role == Port::Role::kText) {
      value.tensors = {TextToStrings(next[0])};
    }
    if (const auto& growth = signature_.outputs[next - tensors.begin()].growth) {
      Ints extents = next->extents();
      extents[growth->axis] = tensors[IndexOf(signature_.outputs, growth->length)].IntAt(0);
      value.tensors = {next->Strided(extents, RowMajorStrides(next->extents()), 0)};
    }
    next += slot.is_sequence ? 2 : 1;
  }
  return values;
}

std::vector<Tensor> PackSequence(DType dtype, const std::vector<Tensor>& tensors) {
  Tensor layout(DType::kI64, {std::ssize(tensors), SYLVITE_LAYOUT_WORDS});
  int64_t count = 0;
  for (size_t i = 0; i < tensors.size(); ++i) {
    const Tensor& tensor = tensors[i];
    if (tensor.dtype() != dtype || tensor.extents().size() > SYLVITE_MAX_RANK) {
      throw UserError("tensor {} of the sequence is {}, but must be {} with at most {} axes", i,
                      ToString(tensor.type()), ToString(dtype), SYLVITE_MAX_RANK);
    }
    sylvite_layout& row = layout.mutable_data<sylvite_layout>()[i];
    row.start = count;
    row.rank = std::ssize(tensor.extents());
    std::ranges::copy(tensor.extents(), row.dims);
    count += tensor.count();
  }
  if (count > kMaxDim) throw UserError("the sequence has more than {} elements", kMaxDim);
  Tensor elements(dtype, {count});
  auto end = elements.mutable_bytes().begin();
  for (const Tensor& tensor : tensors) end = std::ranges::copy(tensor.bytes(), end).out;
  return {elements, layout};
}

std::vector<Tensor> UnpackSequence(const Tensor& elements, const Tensor& layout) {
  constexpr const char* kFault = "a sequence's layout does not fit its elements";
  std::vector<Tensor> tensors;
  int64_t start = 0;
  for (const sylvite_layout& row : std::span(layout.data<sylvite_layout>(), layout.extents()[0])) {
    Ensure(row.start == start && row.rank >= 0 && row.rank <= SYLVITE_MAX_RANK, kFault);
    Tensor& tensor =
        tensors.emplace_back(elements.dtype(), std::vector(row.dims, row.dims + row.rank));
    start += tensor.count();
    Ensure(start <= elements.count(), kFault);
    std::copy_n(elements.bytes().begin() + row.start * ByteSize(elements.dtype()),
                tensor.bytes().size(), tensor.mutable_bytes().begin());
  }
  Ensure(start == elements.count(), kFault);
  return tensors;
}

}  // namespace sylvite
