#include "frontend/ports/value_ports.h"

#include <algorithm>
#include <ranges>

#include "frontend/faults.h"
#include "frontend/ops/control/optional.h"
#include "frontend/ops/control/sequence_parts.h"
#include "frontend/ops/indices.h"
#include "frontend/ops/late_rank.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/text/strings.h"
#include "ir/shape_search.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Role = Port::Role;

// --shape OUTPUT=...: checks the tensor, and gives its shape if the option states all of it.
std::optional<Shape> AssertShape(Builder& b, OnnxValue& value,
                                 const std::vector<DeclaredShapes::Asserted>& axes) {
  const std::string message = "it does not have the shape that --shape gives it";
  value = RequireLateRank(b, value, std::ssize(axes), message);
  if (value.tensor() == nullptr)
    throw UserError("--shape cannot apply to {}", ToString(value.kind));
  Shape shape = value.tensor()->shape();
  const std::string mismatch =
      std::format("its shape {} is not the one that --shape gives it", ToString(shape));
  if (shape.size() != axes.size()) throw UserError("{}", mismatch);
  bool is_whole = true;
  for (size_t axis = 0; axis < axes.size(); ++axis) {
    const auto& [range, extent] = axes[axis];
    b.RequireAtMost(range.min, shape[axis], mismatch);
    if (range.max < kMaxDim) b.RequireAtMost(shape[axis], range.max, mismatch);
    shape[axis] = extent.value_or(shape[axis]);
    is_whole &= extent.has_value();
  }
  value.parts = {b.Conform(value.tensor(), shape, mismatch)};
  return is_whole ? std::optional(shape) : std::nullopt;
}

// Exporters leave stale shapes on outputs, so a declared one is kept only if no input contradicts
// it.
std::optional<Shape> KeepDeclaredShape(const Graph& graph, Builder& b, OnnxValue& value,
                                       const Shape& declared) {
  const int64_t rank = std::ssize(declared);
  std::vector<Dim> computed = value.is_late()
                                  ? ReadLateShape(b, value)
                                  : Join({{value.tensor()->rank()}, value.tensor()->shape()});
  if (std::ssize(computed) <= rank) return std::nullopt;
  computed.resize(1 + rank);
  const std::vector<Dim> wanted = Join({{rank}, declared});
  if (computed != wanted &&
      SearchForDifference(graph.body, computed, wanted) != Finding::kNeverDiffer)
    return std::nullopt;
  const std::string message = "it does not have its declared shape " + ToString(declared);
  value = RequireLateRank(b, value, rank, message);
  value.parts = {b.Conform(value.tensor(), declared, message)};
  return declared;
}

void AddLateOutput(Graph& graph, Builder& b, const std::string& name, const OnnxValue& value) {
  Port port = {.name = name, .late_shape = ReadLateShape(b, value)};
  const Value* elements = value.parts[0];
  if (value.dtype() == DType::kString) {  // The width is one more axis, after the last.
    elements = TextOf(b, elements, value.table);
    port.role = Role::kText;
    std::vector<Dim>& late = port.late_shape;
    late.emplace_back(1);
    for (int axis = 0; axis + 1 < std::ssize(late); ++axis) {
      late[1 + axis] = Choose(IsEqual(late[0], axis), elements->shape()[1], late[1 + axis]);
    }
    late[0] = late[0] + 1;
  }
  graph.outputs.push_back(std::move(port));
  graph.body.results.push_back(elements);
}

// The facts rely on this check, as do the operators for staying within the elements.
void CheckSequence(Builder& b, Sequence& sequence, const std::optional<Shape>& declared,
                   const Value* present) {
  const Value* is_sound = IsWellFormed(b, sequence, declared);
  if (present != nullptr) {
    is_sound = b.Apply(Fn::kSelect, {present, is_sound, b.IntScalar(DType::kBool, 1)});
  }
  std::string message = "the sequence's layout does not fit its elements";
  if (declared) {
    message += ", or a tensor does not have the shape " + ToString(*declared);
    // A named extent may differ from one tensor to the next.
    sequence.facts = FactsOfShape(*declared);
    KeepFacts(sequence.facts, [](const Dim& extent) { return extent.constant().has_value(); });
  }
  RequireAll(b, is_sound, message);
}

void RefuseStringSequence(ValueKind kind, DType dtype) {
  if (kind.is_sequence && dtype == DType::kString) {
    throw UserError("a sequence of strings is supported only within a model");
  }
}

OnnxValue AddTensorInput(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                         const std::string& name, Type type) {
  const bool is_text = type.dtype == DType::kString;
  if (is_text) {
    type.dtype = DType::kU8;
    type.shape.push_back(shapes.WidthOf(name));
  }
  graph.inputs.push_back({name, type.shape, is_text ? Role::kText : Role::kTensor});
  const Value* parameter = graph.body.AddParameter(type);
  return is_text ? FromText(b, parameter) : OnnxValue::OfTensor(parameter);
}

// Two ports of one name: a vector of keys, and one of values.
OnnxValue AddMapInput(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                      const Declaration& input) {
  if (input.kind != ValueKind{.is_map = true} || !input.key_type ||
      (input.key_type == DType::kString && input.dtype == DType::kString)) {
    throw UserError("no operator takes {}", ToString(input));
  }
  const Shape shape = {shapes.LengthOf(input.name)};
  const OnnxValue keys = AddTensorInput(graph, b, shapes, input.name, {*input.key_type, shape});
  const OnnxValue values = AddTensorInput(graph, b, shapes, input.name, {*input.dtype, shape});
  return {.kind = input.kind,
          .parts = {values.tensor(), keys.tensor()},
          .table = keys.table != nullptr ? keys.table : values.table};
}

// A sequence of maps leaves as the matrix of its values.
void AddScoresOutput(Graph& graph, const std::string& name, const OnnxValue& maps) {
  if (!maps.kind.is_sequence) throw UserError("a map as an output is not supported");
  const Value* scores = maps.parts[0];
  const Dim& rows = scores->shape()[0];
  auto has_rows = [&](const Port& input) { return std::ranges::count(*input.shape, rows) != 0; };
  const bool is_known = rows.constant() || std::ranges::any_of(graph.inputs, has_rows);
  graph.outputs.push_back({.name = name,
                           .shape = is_known ? std::optional(scores->shape()) : std::nullopt,
                           .labels = maps.labels});
  graph.body.results.push_back(scores);
}

}  // namespace

OnnxValue AddInput(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                   const Declaration& input) {
  if (!input.fault.empty()) throw UserError("{}", input.fault);
  if (!input.dtype) throw UserError("the file does not give its element type");
  if (input.kind.is_map) return AddMapInput(graph, b, shapes, input);
  RefuseStringSequence(input.kind, *input.dtype);
  const std::optional<Shape> shape = shapes.OfInput(input.name);
  if (!shape && !input.kind.is_sequence) {
    throw UserError("the file does not give its rank; say it, as in --shape {}=1x3x1..512",
                    input.name);
  }
  auto add = [&](Role role, const Type& type) {
    graph.inputs.push_back({input.name, type.shape, role});
    return graph.body.AddParameter(type);
  };
  const Value* present = input.kind.is_optional ? add(Role::kPresent, {DType::kBool}) : nullptr;
  OnnxValue value;
  if (input.kind.is_sequence) {
    Sequence sequence = {
        add(Role::kElements, {*input.dtype, {shapes.CountOf(input.name)}}),
        add(Role::kLayout, {DType::kI64, {shapes.LengthOf(input.name), kLayoutColumns}})};
    CheckSequence(b, sequence, shape, present);
    value = sequence.ToValue();
  } else {
    value = AddTensorInput(graph, b, shapes, input.name, {*input.dtype, *shape});
  }
  return present != nullptr ? MakeOptional(present, value) : value;
}

OnnxValue AddOutput(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                    const Declaration& output, OnnxValue value) {
  if (!output.fault.empty()) throw UserError("{}", output.fault);
  if (output.dtype && output.dtype != value.dtype()) {
    throw UserError("it is declared as {}, but computed as {}", ToString(*output.dtype),
                    ToString(value.dtype()));
  }
  const bool has_type = output.dtype || output.kind != ValueKind();
  const ValueKind kind = has_type ? output.kind : value.kind;
  if (kind.is_sequence != value.kind.is_sequence || kind.is_map != value.kind.is_map) {
    throw UserError("it is declared as {}, but computed as {}", ToString(kind),
                    ToString(value.kind));
  }
  if (kind.is_map) {
    AddScoresOutput(graph, output.name, value);
    return value;
  }
  RefuseStringSequence(kind, value.dtype());
  if (!kind.is_optional) value = RequirePresent(b, value);
  if (kind != value.kind) {
    if (value.is_late())
      throw Unsupported("it is an optional whose rank changes, which is not supported");
    value = MakeOptional(b.IntScalar(DType::kBool, 1), value);
  }

  std::optional<Shape> shape;
  if (const auto asserted = shapes.AssertedOf(output)) {
    shape = AssertShape(b, value, *asserted);
  } else if (kind == ValueKind()) {
    shape = shapes.OfOutput(output, value.parts[0]->shape());
    if (shape) shape = KeepDeclaredShape(graph, b, value, *shape);
  }
  if (value.is_late()) {
    AddLateOutput(graph, b, output.name, value);
    return value;
  }
  if (kind.is_optional) graph.outputs.push_back({output.name, Shape(), Role::kPresent});
  if (kind.is_sequence) graph.outputs.push_back({output.name, std::nullopt, Role::kElements});
  std::ranges::copy(value.parts, std::back_inserter(graph.body.results));
  if (value.dtype() == DType::kString) {
    graph.outputs.push_back({output.name, std::nullopt, Role::kText});
    graph.body.results.back() = TextOf(b, value.parts.back(), value.table);
  } else {
    graph.outputs.push_back({output.name, shape, kind.is_sequence ? Role::kLayout : Role::kTensor});
  }
  return value;
}

std::string TypeText(const OnnxValue& value) {
  if (value.kind.is_map) {
    const DType key = !value.kind.is_sequence                      ? value.parts[1]->dtype()
                      : std::holds_alternative<Ints>(value.labels) ? DType::kI64
                                                                   : DType::kString;
    return ToString(Declaration{.kind = value.kind, .dtype = value.dtype(), .key_type = key});
  }
  if (value.is_late()) return std::format("{}[...]", ToString(value.dtype()));
  if (!value.kind.is_sequence) return InContainer(value.kind, ToString(value.parts.back()->type));
  std::string extents = "...";
  if (value.sequence.extents) {
    extents.clear();
    for (const std::optional<Dim>& extent : *value.sequence.extents) {
      extents += (extents.empty() ? "" : ",") + (extent ? ToString(*extent) : "?");
    }
  }
  return InContainer(value.kind, std::format("{}[{}]", ToString(value.dtype()), extents));
}

}  // namespace sylvite
