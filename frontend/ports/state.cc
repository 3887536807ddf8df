#include "frontend/ports/state.h"

#include <algorithm>
#include <format>
#include <memory>
#include <optional>
#include <ranges>
#include <string_view>
#include <utility>
#include <vector>

#include "frontend/faults.h"
#include "frontend/ops/shapes.h"
#include "ir/passes/learn_from_checks.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Role = Port::Role;

// Appends the text that each * stands for, if the name matches.
bool Matches(std::string_view pattern, std::string_view name, std::vector<std::string>& texts) {
  const size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == name;
  if (name.substr(0, star) != pattern.substr(0, star)) return false;
  for (size_t end = star; end <= name.size(); ++end) {
    texts.emplace_back(name.substr(star, end - star));
    if (Matches(pattern.substr(star + 1), name.substr(end), texts)) return true;
    texts.pop_back();
  }
  return false;
}

std::string Fill(std::string_view pattern, const std::vector<std::string>& texts) {
  std::string name;
  auto text = texts.begin();
  for (const char c : pattern) name += c == '*' ? *text++ : std::string(1, c);
  return name;
}

size_t FindTensorPort(const std::vector<Port>& ports, const std::string& name,
                      std::string_view side) {
  const auto found = std::ranges::find(ports, name, &Port::name);
  if (found == ports.end()) {
    auto is_tensor = [](const Port& port) { return port.role == Role::kTensor; };
    throw UserError("there is no {0} {1}; the model's {0}s are: {2}", side, Quote(name),
                    ListNames(ports | std::views::filter(is_tensor)));
  }
  if (found->role != Role::kTensor || found->labels.index() != 0 ||
      (side == "input" && std::ranges::count(ports, name, &Port::name) > 1)) {
    throw UserError("{} {} is not a plain tensor, as state must be", side, Quote(name));
  }
  return found - ports.begin();
}

std::vector<int> DynamicAxes(const Shape& shape) {
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (!shape[axis].constant()) axes.push_back(axis);
  }
  return axes;
}

bool IsGiven(const Graph& graph, const Dim& symbol) {
  return std::ranges::any_of(graph.inputs, [&](const Port& port) {
    return std::ranges::count(port.shape.value(), symbol) != 0;
  });
}

std::string NextLengthName(const Dim& length) { return "the next " + length.symbol()->name; }

}  // namespace

std::map<std::string, std::string> ExpandStatePatterns(const ModelGraph& graph,
                                                       const ImportOptions& options) {
  constexpr int64_t kMostStars = 4;
  std::map<std::string, std::string> pairs;
  const auto add = [&](const std::string& input, const std::string& output) {
    if (!pairs.emplace(input, output).second)
      throw UserError("--state: input {} is given twice", Quote(input));
  };
  for (const auto& [inputs, outputs] : options.states) {
    const int64_t stars = std::ranges::count(inputs, '*');
    if (stars == 0 || std::ranges::count(graph.inputs, inputs, &Declaration::name) != 0) {
      add(inputs, outputs);
      continue;
    }
    if (stars != std::ranges::count(outputs, '*') || stars > kMostStars) {
      throw UserError("--state: {} and {} must have the same number of *, and at most {}",
                      Quote(inputs), Quote(outputs), kMostStars);
    }
    const size_t before = pairs.size();
    for (const Declaration& input : graph.inputs) {
      std::vector<std::string> texts;
      if (Matches(inputs, input.name, texts)) add(input.name, Fill(outputs, texts));
    }
    if (pairs.size() == before) {
      throw UserError("--state: no input matches {}; the model's inputs are: {}", Quote(inputs),
                      ListNames(graph.inputs));
    }
  }
  return pairs;
}

std::map<std::string, Interval> InferStateDimensions(const Graph& graph,
                                                     const ImportOptions& options) {
  std::map<std::string, Interval> dimensions;
  std::optional<Graph> learnt;
  for (size_t i = 0; i < graph.inputs.size(); ++i) {
    const Shape& declared = graph.inputs[i].shape.value();
    if (!options.states.contains(graph.inputs[i].name) || StaticExtents(declared)) continue;
    if (!learnt) learnt = LearnFromChecks(graph);
    const Shape& known = learnt->body.parameters[i]->shape();
    for (const int axis : DynamicAxes(declared)) {
      const bool is_batch = axis == 0 && DynamicAxes(known).size() == 2 &&
                            known[0].range().max == kMaxDim && known[0].range().min <= 1;
      const std::optional<int64_t> extent = is_batch ? 1 : known[axis].constant();
      if (extent) dimensions[declared[axis].symbol()->name] = {*extent, *extent};
    }
  }
  return dimensions;
}

StateBinder::StateBinder(Graph& graph, Builder& b)
    : graph_(graph), b_(b), top_(Cursor::AtStart(graph.body, "--state")) {}

void StateBinder::Bind(const std::string& input, const std::string& output) {
  const size_t from = FindTensorPort(graph_.inputs, input, "input");
  const size_t to = FindTensorPort(graph_.outputs, output, "output");
  if (std::ranges::count(graph_.inputs, output, &Port::next_state) != 0) {
    throw UserError("output {} is the next value of another input", Quote(output));
  }
  Type type = graph_.body.parameters[from]->type;
  const std::vector<int> dynamic = DynamicAxes(type.shape);
  const Value*& next = graph_.body.results[to];
  const std::string mismatch = std::format("input {} is {}, but output {} is {}", Quote(input),
                                           ToString(type), Quote(output), ToString(next->type));
  const std::vector<Dim>& late = graph_.outputs[to].late_shape;
  const bool is_late = std::ssize(late) > type.rank();
  if (next->dtype() != type.dtype || (!is_late && next->rank() != type.rank()))
    throw UserError("{}", mismatch);
  if (type.count() == 0) throw UserError("input {} has no elements", Quote(input));

  if (!dynamic.empty()) {
    const Interval range = type.shape[dynamic[0]].range();
    const Dim& length = is_late ? late[1 + dynamic[0]] : next->shape()[dynamic[0]];
    if (dynamic.size() > 1 || range.min != 0 || range.max == kMaxDim ||
        length == type.shape[dynamic[0]]) {
      throw UserError(
          "input {} is {}, but state needs a static shape; fix it with --dim or --shape. One axis "
          "that the model lengthens may instead be bounded from 0, as in --dim NAME=0..2048",
          Quote(input), ToString(type));
    }
    type.shape[dynamic[0]] = length;
  }
  if (is_late) {
    b_.RequireEqual(late[0], type.rank(), mismatch);
    for (int axis = 0; axis < type.rank(); ++axis)
      b_.RequireEqual(late[1 + axis], type.shape[axis], mismatch);
    next = b_.Emit(Reshape{type.shape}, {b_.Conform(next, {type.count()}, mismatch)});
  }
  next = b_.Conform(next, type.shape, mismatch);
  graph_.inputs[from].next_state = output;
  // Without a shape it gets a place in the workspace, from which it is copied when all has gone
  // well.
  graph_.outputs[to].shape.reset();
  graph_.outputs[to].late_shape.clear();
  if (!dynamic.empty()) BindGrowing(from, to, dynamic[0]);
}

void StateBinder::BindGrowing(size_t input, size_t output, int axis) {
  const Value*& next = graph_.body.results[output];
  const Dim length = graph_.body.parameters[input]->shape()[axis];
  const Dim next_length = next->shape()[axis];
  const int64_t capacity = length.range().max;
  const Dim& shared = next_lengths_.try_emplace(length, next_length).first->second;
  b_.RequireEqual(next_length, shared,
                  std::format("the states that share {} must grow alike", ToString(length)));
  b_.EmitAll(RoomCheck(next_length, capacity), {});
  Pad pad{Shape(next->rank(), 0), Shape(next->rank(), 0)};
  pad.after[axis] = capacity - next_length;
  next = b_.Emit(pad, {next, b_.Literal(Tensor(next->dtype(), {}))});

  std::unique_ptr<Value>& buffer = graph_.body.parameters[input];
  std::unique_ptr<Value> used = ReplaceByBuffer(buffer, axis, capacity);
  RequireFitsMemory(buffer->shape());
  top_.AddView(buffer.get(), std::move(used));
  graph_.inputs[input].shape = buffer->shape();
  graph_.inputs[input].growth = {axis, length.symbol()->name};
  graph_.outputs[output].growth = {axis, NextLengthName(length)};
}

void StateBinder::AddLengths() {
  Cursor top = Cursor::AtStart(graph_.body, "--state");
  for (const auto& [length, next] : next_lengths_) {
    const Value* stored = graph_.body.AddParameter({DType::kI64, {}});
    // Another input may have an axis of that name, whose extent the caller then gives too.
    const Dim symbol = IsGiven(graph_, length) ? b_.FreshSymbol(length.range()) : length;
    top.Add(ToDim{symbol}, {stored});
    if (symbol != length) {
      top.Add(Check{symbol, Check::Relation::kEqual, length, Failure::kBadArgument,
                    ToString(length) + " is not the state's length"},
              {});
    }
    for (Port& port : graph_.outputs) {
      if (symbol == length && std::ranges::count(port.shape.value_or(Shape()), length) != 0)
        port.shape.reset();
    }
    graph_.inputs.push_back(
        {.name = length.symbol()->name, .shape = Shape(), .next_state = NextLengthName(length)});
    graph_.outputs.push_back({.name = NextLengthName(length)});
    graph_.body.results.push_back(b_.DimScalar(next));
  }
  // A full state is the first thing to report, where that can be known so early.
  for (const auto& [length, next] : next_lengths_) {
    std::vector<Dim> symbols;
    CollectSymbols(next, symbols);
    const auto is_known = [&](const Dim& symbol) {
      return IsGiven(graph_, symbol) || next_lengths_.contains(symbol);
    };
    if (std::ranges::all_of(symbols, is_known)) top.Add(RoomCheck(next, length.range().max), {});
  }
}

}  // namespace sylvite
