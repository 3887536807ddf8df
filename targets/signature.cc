#include "targets/signature.h"

#include <algorithm>

#include "ir/error.h"
#include "runtime/sylvite.h"
#include "targets/c_names.h"

namespace sylvite {
namespace {

// Every target is LP64, like the host, so pointers and int64_t are both this large.
constexpr int64_t kWordBytes = 8;

TensorField MakeField(const Port& port, const Value& value, int64_t& offset) {
  TensorField field{{.name = port.name, .offset = offset}, value.dtype(), value.rank(), port.shape};
  if (!port.shape && value.rank() > SYLVITE_MAX_RANK) {
    throw UserError("output \"{}\" has {} axes, but one of unknown shape can have at most {}",
                    port.name, value.rank(), SYLVITE_MAX_RANK);
  }
  offset += port.shape ? kWordBytes : sizeof(sylvite_tensor);
  return field;
}

void AssignIdentifiers(const std::vector<Field*>& fields) {
  std::vector<std::string> names;
  for (const Field* field : fields) names.push_back(field->name);
  const std::vector<std::string> identifiers = CIdentifiers(names);
  for (size_t i = 0; i < fields.size(); ++i) fields[i]->identifier = identifiers[i];
}

}  // namespace

size_t Signature::IndexOf(const Dim& symbol) const {
  const auto found = std::ranges::find(dimensions, symbol, &DimensionField::symbol);
  Ensure(found != dimensions.end(), "a port's extent is neither a constant nor an input's symbol");
  return found - dimensions.begin();
}

Signature MakeSignature(const Graph& graph, const std::string& name) {
  Signature signature{.name = ModelIdentifier(name)};
  std::vector<Dim> symbols;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const Port& port = graph.inputs[i];
    Ensure(port.shape.has_value(), "an input has no declared shape");
    signature.inputs.push_back(MakeField(port, *graph.body.parameters[i], signature.inputs_bytes));
    for (const Dim& extent : *port.shape) CollectSymbols(extent, symbols);
  }
  for (const Dim& symbol : symbols) {
    signature.dimensions.push_back(
        {{.name = symbol.symbol()->name, .offset = signature.inputs_bytes}, symbol});
    signature.inputs_bytes += kWordBytes;
  }
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    signature.outputs.push_back(
        MakeField(graph.outputs[i], *graph.body.results[i], signature.outputs_bytes));
  }
  // C has no empty structs, so the header gives those one unused word.
  signature.inputs_bytes = std::max(signature.inputs_bytes, kWordBytes);
  signature.outputs_bytes = std::max(signature.outputs_bytes, kWordBytes);

  std::vector<Field*> inputs, outputs;
  for (Field& field : signature.inputs) inputs.push_back(&field);
  for (Field& field : signature.dimensions) inputs.push_back(&field);
  for (Field& field : signature.outputs) outputs.push_back(&field);
  AssignIdentifiers(inputs);
  AssignIdentifiers(outputs);
  return signature;
}

}  // namespace sylvite
