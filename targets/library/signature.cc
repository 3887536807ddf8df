#include "targets/library/signature.h"

#include <algorithm>
#include <array>

#include "runtime/sylvite.h"
#include "support/error.h"
#include "targets/library/c_names.h"

namespace sylvite {
namespace {

TensorField MakeField(const Port& port, const Value& value) {
  const int rank =
      port.late_shape.empty() ? value.rank() : static_cast<int>(port.late_shape.size()) - 1;
  if (!port.shape && rank > SYLVITE_MAX_RANK) {
    throw UserError("output \"{}\" has {} axes, but one of unknown shape can have at most {}",
                    port.name, rank, SYLVITE_MAX_RANK);
  }
  return {{.name = port.name},
          value.dtype(),
          rank,
          port.shape,
          port.role,
          false,
          TensorField::OfMap::kNo,
          port.labels,
          port.late_shape,
          port.growth};
}

// Lays the state struct out as C does, and gives the field that points to it.
std::optional<TensorField> PlaceState(const Graph& graph, Signature& signature) {
  Dim bytes = 0;
  int alignment = 0;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    if (graph.inputs[i].next_state.empty()) continue;
    const auto next =
        std::ranges::find(signature.outputs, graph.inputs[i].next_state, &Field::name);
    Ensure(next != signature.outputs.end() && !next->shape, "a state has no next value");
    TensorField& field = signature.inputs[i];
    field.is_state = next->is_state = true;
    field.offset = next->offset = RoundUp(bytes, ByteSize(field.dtype)).constant().value();
    bytes = field.offset + Type{field.dtype, *field.shape}.bytes();
    alignment = std::max(alignment, ByteSize(field.dtype));
  }
  for (const DType word : {DType::kU8, DType::kU16, DType::kU32, DType::kU64}) {
    if (ByteSize(word) != alignment) continue;
    return TensorField{{.name = "state"}, word, 1, Shape{CeilDiv(bytes, alignment)}};
  }
  return std::nullopt;
}

std::string NameWithRole(const TensorField& field) {
  constexpr std::array kSuffixes = {"", ".present", ".elements", ".layout", "", ".size", "", ".uv"};
  constexpr std::array kMapSuffixes = {"", ".keys", ".values"};
  return field.name + kSuffixes.at(static_cast<size_t>(field.role)) +
         kMapSuffixes.at(static_cast<size_t>(field.of_map));
}

// Two whole tensors of one name are a map's keys and values.
void MarkMaps(std::vector<TensorField>& inputs) {
  for (size_t i = 1; i < inputs.size(); ++i) {
    TensorField& keys = inputs[i - 1];
    if (keys.name != inputs[i].name) continue;
    if (keys.role != Port::Role::kTensor && keys.role != Port::Role::kText) continue;
    keys.of_map = TensorField::OfMap::kKeys;
    inputs[i].of_map = TensorField::OfMap::kValues;
  }
}

// Gives the members of one struct distinct C names.
void AssignIdentifiers(const std::vector<std::pair<Field*, std::string>>& members) {
  std::vector<std::string> names;
  for (const auto& [field, name] : members) names.push_back(name);
  names = CIdentifiers(names);
  for (size_t i = 0; i < members.size(); ++i) members[i].first->identifier = names[i];
}

void NameMembers(Signature& signature) {
  std::vector<std::pair<Field*, std::string>> inputs, outputs, state;
  // It is named first, so that it is `state` whatever the inputs are called.
  if (signature.state) inputs.emplace_back(&*signature.state, signature.state->name);
  for (TensorField& field : signature.inputs) {
    field.is_state ? state.emplace_back(&field, field.name)
                   : inputs.emplace_back(&field, NameWithRole(field));
  }
  for (DimensionField& field : signature.dimensions) inputs.emplace_back(&field, field.name);
  for (TensorField& field : signature.outputs) {
    if (!field.is_state) outputs.emplace_back(&field, NameWithRole(field));
  }
  for (const auto& members : {inputs, outputs, state}) AssignIdentifiers(members);
}

// Places the members of one struct as C does.
class StructLayout {
 public:
  explicit StructLayout(const FieldSizes& sizes) : sizes_(sizes) {}

  void Add(DimensionField& field) { Place(field, sizeof(int64_t), sizes_.int64_alignment); }

  void Add(TensorField& field) {
    if (field.is_state) return;
    if (field.role == Port::Role::kFrame) return Place(field, 0, sizes_.pointer_bytes);
    field.shape ? Place(field, sizes_.pointer_bytes, sizes_.pointer_bytes)
                : Place(field, sizes_.tensor_bytes, sizes_.int64_alignment);
  }

  // C has no empty structs, so the header gives those one unused int64_t.
  int64_t bytes() const {
    return bytes_ == 0 ? int64_t{sizeof(int64_t)} : RoundUp(bytes_, alignment_).offset();
  }

 private:
  void Place(Field& field, int64_t bytes, int64_t alignment) {
    field.offset = RoundUp(bytes_, alignment).offset();
    bytes_ = field.offset + bytes;
    alignment_ = std::max(alignment_, alignment);
  }

  FieldSizes sizes_;
  int64_t bytes_ = 0, alignment_ = 1;
};

}  // namespace

size_t Signature::IndexOf(const Dim& symbol) const {
  const auto found = std::ranges::find(dimensions, symbol, &DimensionField::symbol);
  Ensure(found != dimensions.end(), "a port's extent is neither a constant nor an input's symbol");
  return found - dimensions.begin();
}

const TensorField* Signature::GrowsBy(const TensorField& length) const {
  const auto found = std::ranges::find_if(inputs, [&](const TensorField& field) {
    return field.growth && length.is_state && field.growth->length == length.name;
  });
  return found == inputs.end() ? nullptr : &*found;
}

Signature MakeSignature(const Graph& graph, const std::string& name) {
  Signature signature{.name = ModelIdentifier(name)};
  std::vector<Dim> symbols;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const Port& port = graph.inputs[i];
    Ensure(port.shape.has_value(), "an input has no declared shape");
    signature.inputs.push_back(MakeField(port, *graph.body.parameters[i]));
    for (const Dim& extent : *port.shape) CollectSymbols(extent, symbols);
  }
  MarkMaps(signature.inputs);
  for (const Dim& symbol : symbols) {
    signature.dimensions.push_back({{.name = symbol.symbol()->name}, symbol});
  }
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    signature.outputs.push_back(MakeField(graph.outputs[i], *graph.body.results[i]));
  }
  signature.state = PlaceState(graph, signature);
  NameMembers(signature);
  return signature;
}

Signature LayOut(Signature signature, const FieldSizes& sizes) {
  StructLayout inputs(sizes), outputs(sizes);
  for (TensorField& field : signature.inputs) inputs.Add(field);
  for (DimensionField& field : signature.dimensions) inputs.Add(field);
  if (signature.state) inputs.Add(*signature.state);
  for (TensorField& field : signature.outputs) outputs.Add(field);
  signature.inputs_bytes = inputs.bytes();
  signature.outputs_bytes = outputs.bytes();
  return signature;
}

}  // namespace sylvite
