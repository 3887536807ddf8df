#include "ir/evaluate.h"

#include <map>
#include <unordered_map>
#include <utility>

#include "ir/evaluator/primitives.h"
#include "ir/infer.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The values of the symbols in scope. A region gets a copy, so what it defines ends with it.
class Symbols {
 public:
  int64_t ValueOf(const Dim& dim) const {
    auto look_up = [&](const Dim::Atom& symbol) -> std::optional<Dim> {
      auto found = values_.find(symbol.name);
      if (found == values_.end()) throw InternalError("symbol {} has no value", symbol.name);
      return found->second;
    };
    return Substitute(dim, look_up).offset();
  }

  // Gives `dim` the value if it is a new symbol. Says whether it has that value now.
  bool Bind(const Dim& dim, int64_t value) {
    if (const Dim::Atom* symbol = dim.symbol()) {
      if (value < symbol->range.min || value > symbol->range.max) return false;
      values_.try_emplace(symbol->name, value);
    }
    return ValueOf(dim) == value;
  }

  void BindShape(const Shape& shape, const Tensor& tensor, Failure failure) {
    bool fits = shape.size() == tensor.extents().size();
    for (size_t i = 0; fits && i < shape.size(); ++i) fits = Bind(shape[i], tensor.extents()[i]);
    if (!fits) {
      throw CheckFailed(failure, std::format("{} does not have the shape {}",
                                             ToString(tensor.type()), ToString(shape)));
    }
  }

  void Require(const Check& check) const {
    int64_t lhs = ValueOf(check.lhs);
    int64_t rhs = ValueOf(check.rhs);
    if (check.relation == Check::Relation::kEqual ? lhs != rhs : lhs > rhs) {
      throw CheckFailed(check.failure, check.message);
    }
  }

 private:
  std::map<std::string, int64_t> values_;
};

class Walker {
 public:
  Tensors RunRegion(const Region& region, const Tensors& arguments, Symbols symbols) {
    return RunInScope(region, arguments, symbols, Failure::kOverBound);
  }

  Tensors RunInScope(const Region& region, const Tensors& arguments, Symbols& symbols,
                     Failure misfit) {
    Define(region.parameters, arguments, symbols, misfit);
    for (const auto& node : region.nodes) {
      Define(node->outputs, RunNode(*node, symbols), symbols, Failure::kOverBound);
    }
    return Read(region.results);
  }

 private:
  Tensors RunNode(const Node& node, Symbols& symbols) {
    Tensors in = Read(node.inputs);
    if (const auto* check = node.As<Check>()) {
      symbols.Require(*check);
    } else if (const auto* assertion = node.As<Assert>()) {
      if (in[0].IntAt(0) == 0) throw CheckFailed(assertion->failure, assertion->message);
    } else if (const auto* to_dim = node.As<ToDim>()) {
      if (!symbols.Bind(to_dim->symbol, in[0].IntAt(0))) {
        throw CheckFailed(
            Failure::kBadArgument,
            std::format("{} is out of range for {}", in[0].IntAt(0), ToString(to_dim->symbol)));
      }
    } else if (node.As<If>()) {
      return RunRegion(node.regions[in[0].IntAt(0) != 0 ? 0 : 1], {}, symbols);
    } else if (node.As<Loop>()) {
      return RunLoop(node, std::move(in), symbols);
    } else if (const auto* reserve = node.As<Reserve>()) {
      return {Reserved(in[0], reserve->axis, symbols.ValueOf(reserve->needed))};
    } else if (node.As<Seed>()) {
      return {Tensor(DType::kU64, {})};  // As sylvite_make_context leaves it.
    } else if (node.As<Kernel>()) {
      return RunRegion(node.regions[0], in, symbols);
    } else {
      Op op = node.op;
      ForEachDim(op, [&](Dim& dim) { dim = symbols.ValueOf(dim); });
      if (const auto* routine = std::get_if<Routine>(&op)) return EvaluateRoutine(*routine, in);
      return {EvaluateOp(op, in)};
    }
    return {};
  }

  Tensors RunLoop(const Node& node, Tensors state, Symbols& symbols) {
    const Loop& loop = *node.As<Loop>();
    int64_t trip = 0;
    for (; state[0].IntAt(0) != 0 && trip < symbols.ValueOf(loop.max_trips); ++trip) {
      Symbols inner = symbols;
      Ensure(inner.Bind(loop.trip, trip), "a trip is outside its symbol's range");
      state = RunRegion(node.regions[0], {state.begin() + 1, state.end()}, inner);
    }
    Ensure(symbols.Bind(loop.trips, trip), "a count of trips is outside its symbol's range");
    return {state.begin() + 1, state.end()};
  }

  static Tensor Reserved(const Tensor& tensor, int64_t axis, int64_t needed) {
    const int64_t extent = tensor.extents()[axis];
    if (needed <= extent) return tensor;
    Pad pad{Shape(tensor.extents().size(), 0), Shape(tensor.extents().size(), 0)};
    pad.after[axis] = Grown(needed) - extent;
    return EvaluateOp(pad, {tensor, Tensor(tensor.dtype(), {})});
  }

  void Define(const std::vector<std::unique_ptr<Value>>& values, const Tensors& tensors,
              Symbols& symbols, Failure misfit) {
    for (size_t i = 0; i < values.size(); ++i) {
      symbols.BindShape(values[i]->shape(), tensors[i], misfit);
      tensors_.insert_or_assign(values[i].get(), tensors[i]);
    }
  }

  Tensors Read(const Values& values) const {
    Tensors tensors;
    for (const Value* value : values) tensors.push_back(tensors_.at(value));
    return tensors;
  }

  std::unordered_map<const Value*, Tensor> tensors_;
};

}  // namespace

std::vector<Tensor> Evaluate(const Graph& graph, const std::vector<Tensor>& inputs) {
  Ensure(inputs.size() == graph.body.parameters.size(), "wrong number of inputs to evaluate");
  Symbols symbols;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value& parameter = *graph.body.parameters[i];
    Ensure(inputs[i].dtype() == parameter.dtype(), "an input has the wrong element type");
    bool declared = i < graph.inputs.size() && graph.inputs[i].shape;
    symbols.BindShape(declared ? *graph.inputs[i].shape : parameter.shape(), inputs[i],
                      Failure::kBadArgument);
  }
  for (const Precondition& precondition : graph.preconditions) symbols.Require(precondition.check);
  Tensors outputs = Walker().RunInScope(graph.body, inputs, symbols, Failure::kBadArgument);
  for (size_t i = 0; i < graph.outputs.size(); ++i) {
    const std::vector<Dim>& late = graph.outputs[i].late_shape;
    if (late.empty()) continue;
    Ints extents(symbols.ValueOf(late[0]));
    for (size_t axis = 0; axis < extents.size(); ++axis)
      extents[axis] = symbols.ValueOf(late.at(1 + axis));
    outputs[i] = outputs[i].Reshaped(extents);
  }
  return outputs;
}

Tensor EvaluateOp(const Op& op, const std::vector<Tensor>& inputs) {
  Op copy = op;
  ForEachDim(copy, [](Dim& dim) { Ensure(dim.terms().empty(), "cannot evaluate a symbol"); });
  Region region;
  Values operands;
  for (const Tensor& input : inputs) operands.push_back(region.AddParameter(input.type()));
  std::vector<Type> types = InferTypes(op, operands, {});
  return std::visit(
      [&](const auto& attributes) -> Tensor {
        if constexpr (requires { Compute(attributes, inputs, Ints()); }) {
          Ints extents = *StaticExtents(types[0].shape);
          if (types[0].count() == 0) return Tensor(types[0].dtype, extents);
          return Compute(attributes, inputs, extents);
        } else {
          throw InternalError("cannot evaluate {}", attributes.kName);
        }
      },
      op);
}

}  // namespace sylvite
