#include "ir/verify.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <unordered_set>
#include <utility>

#include "ir/infer.h"
#include "support/error.h"

namespace sylvite {
namespace {

using SymbolNames = std::set<std::string>;

bool IsInsertingKernel(const Node& node) {
  return node.As<Kernel>() && node.regions[0].results[0]->From<Insert>();
}

// Whether `value` is memory that Inserts are filling.
bool IsBeingFilled(const Value* value) {
  for (size_t i = 0; value->From<Loop>() && i < value->producer->outputs.size(); ++i) {
    if (value->producer->outputs[i].get() == value) return IsBeingFilled(value->operand(i + 1));
  }
  const Call* call = value->From<Call>();
  return value->From<Uninitialized>() || value->From<Reserve>() || value->From<Insert>() ||
         (call && call->in_place) ||
         (value->producer != nullptr && IsInsertingKernel(*value->producer));
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph), users_(FindUsers(graph.body)) {}

  void Run() {
    const Region& body = graph_.body;
    Need(graph_.inputs.size() == body.parameters.size(), "there must be a port for each parameter");
    Need(graph_.outputs.size() == body.results.size(), "there must be a port for each result");
    SymbolNames symbols;
    for (size_t i = 0; i < body.parameters.size(); ++i) {
      Need(graph_.inputs[i].shape.has_value(), "an input has no shape");
      DefineExtents(*graph_.inputs[i].shape, symbols);
      CheckPort(graph_.inputs[i], body.parameters[i].get(), symbols);
    }
    for (const Precondition& precondition : graph_.preconditions) {
      UseDims({precondition.check.lhs, precondition.check.rhs}, symbols);
    }
    Ranges port_ranges = std::exchange(ranges_, {});
    for (const auto& parameter : body.parameters) UseDims(parameter->shape(), symbols);
    CheckRegion(body, symbols, nullptr);

    for (const auto& [name, range] : std::exchange(ranges_, port_ranges)) {
      auto port = port_ranges.find(name);
      if (port != port_ranges.end() &&
          (range.min < port->second.min || range.max > port->second.max)) {
        Fail("symbol " + name + " has a wider range than its port gives");
      }
    }
    for (size_t i = 0; i < body.results.size(); ++i) {
      if (graph_.outputs[i].shape) CheckPort(graph_.outputs[i], body.results[i], symbols);
    }
  }

 private:
  using Ranges = std::map<std::string, Interval>;

  void CheckPort(const Port& port, const Value* value, const SymbolNames& symbols) {
    Need(port.shape->size() == value->shape().size(), "a port's rank is not its value's");
    for (const Dim& extent : *port.shape) {
      Need(extent.constant() || extent.symbol(), "a port's extent is not a constant or a symbol");
    }
    UseDims(*port.shape, symbols);
  }

  void CheckRegion(const Region& region, SymbolNames symbols, const Node* owner) {
    for (const auto& parameter : region.parameters) {
      Need(parameter->producer == nullptr, "a parameter has a producer");
      DefineExtents(parameter->shape(), symbols);
      values_.insert(parameter.get());
    }
    for (const auto& node : region.nodes) {
      node_ = node.get();
      CheckNode(*node, symbols, owner);
    }
    node_ = owner;
    for (const Value* result : region.results) {
      Need(values_.contains(result), "a result is not defined in its region");
    }
    for (const auto& parameter : region.parameters) values_.erase(parameter.get());
    for (const auto& node : region.nodes) {
      for (const auto& output : node->outputs) values_.erase(output.get());
    }
  }

  void CheckNode(const Node& node, SymbolNames& symbols, const Node* owner) {
    for (const Value* input : node.inputs) {
      Need(values_.contains(input), "an operand is not defined before it");
    }
    std::unordered_set<const Value*> hidden;
    if (node.As<Kernel>()) values_.swap(hidden);
    const auto* loop = node.As<Loop>();
    if (loop) Define(loop->trip, symbols);
    for (const Region& region : node.regions) CheckRegion(region, symbols, &node);
    if (node.As<Kernel>()) values_.swap(hidden);

    CheckTypes(node);
    if (loop) Define(loop->trips, symbols);
    if (node.As<If>() || loop) CheckControl(node, symbols);
    if (node.As<Insert>() || IsInsertingKernel(node)) CheckInPlace(node, owner);
    if (const auto* to_dim = node.As<ToDim>()) Define(to_dim->symbol, symbols);
    if (const auto* reserve = node.As<Reserve>()) Define(reserve->capacity, symbols);
    Op op = node.op;
    ForEachDim(op, [&](const Dim& dim) { UseDims({dim}, symbols); });
    if (loop) symbols.erase(loop->trip.symbol()->name);
    for (const auto& output : node.outputs) {
      Need(output->producer == &node, "a result names another producer");
      UseDims(output->shape(), symbols);
      values_.insert(output.get());
    }
  }

  void CheckTypes(const Node& node) const {
    std::vector<Type> types;
    try {
      types = InferTypes(node.op, node.inputs, node.regions);
    } catch (const InternalError& error) {
      Fail(error.what());
    }
    Need(types.size() == node.outputs.size(), "it has the wrong number of results");
    for (size_t i = 0; i < types.size(); ++i) {
      if (types[i] != node.outputs[i]->type) {
        Fail("a result is " + ToString(node.outputs[i]->type) + ", not " + ToString(types[i]));
      }
    }
  }

  void CheckControl(const Node& node, SymbolNames& symbols) {
    using Owned = std::span<const std::unique_ptr<Value>>;
    // Each extent that the arrival does not define must be the one that arrives.
    auto check_arrival = [&](std::span<const Value* const> values, Owned places, auto spell) {
      for (size_t i = 0; i < places.size(); ++i) {
        for (int axis = 0; axis < places[i]->rank(); ++axis) {
          const Dim& extent = places[i]->shape()[axis];
          bool is_new = extent.symbol() && !symbols.contains(extent.symbol()->name);
          if (!is_new && spell(extent) != values[i]->shape()[axis]) {
            Fail(ToString(values[i]->type) + " arrives as " + ToString(places[i]->type));
          }
        }
      }
    };
    if (const auto* loop = node.As<Loop>()) {
      const Region& body = node.regions[0];
      auto at = [&](Dim trip) { return [=](const Dim& dim) { return AtTrip(dim, *loop, trip); }; };
      check_arrival(std::span(node.inputs).subspan(1), body.parameters, at(0));
      check_arrival(std::span(body.results).subspan(1), body.parameters, at(loop->trip + 1));
      for (size_t i = 0; i < node.outputs.size(); ++i) {
        Value last{body.parameters[i]->type};
        for (Dim& extent : last.type.shape) extent = AtTrip(extent, *loop, loop->trips);
        check_arrival(Values{&last}, Owned(node.outputs).subspan(i, 1), std::identity());
      }
    } else {
      for (const Region& region : node.regions) {
        check_arrival(region.results, node.outputs, std::identity());
      }
    }
    for (const auto& output : node.outputs) DefineExtents(output->shape(), symbols);
  }

  void Define(const Dim& symbol, SymbolNames& symbols) const {
    if (symbol.symbol() == nullptr) return;
    Need(symbols.insert(symbol.symbol()->name).second, "its symbol is defined already");
  }

  // Whether the value is a loop's parameter or a state that grows, or is made of one in place.
  bool IsAppendedTo(const Value* value) const {
    while (value->producer != nullptr) {
      if (value->From<If>() || value->From<Loop>() || value->From<Reserve>()) return true;
      if (!IsBeingFilled(value) || value->From<Uninitialized>()) return false;
      value = value->operand();
    }
    const auto& parameters = graph_.body.parameters;
    const auto input = std::ranges::find(parameters, value, &std::unique_ptr<Value>::get);
    return input == parameters.end() || graph_.inputs[input - parameters.begin()].growth;
  }

  void CheckInPlace(const Node& node, const Node* owner) const {
    if (node.As<Kernel>()) {
      const Region& body = node.regions[0];
      const Value* base = body.results[0];
      while (base->From<Insert>()) base = base->producer->inputs[0];
      Need(!body.parameters.empty() && base == body.parameters[0].get(),
           "its Insert does not write into operand 0");
    }
    const Value* target = node.inputs[0];
    bool is_kernel_target = owner != nullptr && owner->As<Kernel>() &&
                            target->producer == nullptr && owner->regions[0].results.size() == 1 &&
                            owner->regions[0].results[0]->From<Insert>();
    // A loop or a call appends beyond what the other users read.
    if (IsAppendedTo(target) && (owner == nullptr || !owner->As<Kernel>())) return;
    // A call may also write over another's result, which it alone reads.
    if (node.As<Call>() && target->From<Call>() &&
        std::ranges::all_of(users_.at(target), [&](const Node* user) { return user == &node; }))
      return;
    Need(is_kernel_target || IsBeingFilled(target),
         "it writes into memory that is not being filled");
    Need(users_.at(target).size() == 1, "it writes into a value that has another use");
  }

  void DefineExtents(const Shape& shape, SymbolNames& symbols) {
    for (const Dim& extent : shape) {
      if (extent.symbol() != nullptr) symbols.insert(extent.symbol()->name);
    }
    UseDims(shape, symbols);
  }

  void UseDims(const std::vector<Dim>& dims, const SymbolNames& symbols) {
    for (const Dim& dim : dims) {
      std::vector<Dim> used;
      CollectSymbols(dim, used);
      for (const Dim& symbol : used) {
        const Dim::Atom& atom = *symbol.symbol();
        if (!symbols.contains(atom.name)) Fail("symbol " + atom.name + " is not defined");
        if (ranges_.try_emplace(atom.name, atom.range).first->second != atom.range) {
          Fail("symbol " + atom.name + " has two ranges");
        }
      }
    }
  }

  void Need(bool holds, const char* otherwise) const {
    if (!holds) Fail(otherwise);
  }

  [[noreturn]] void Fail(const std::string& message) const {
    if (node_ == nullptr) throw InternalError("invalid graph: {}", message);
    throw InternalError("invalid {} from {}: {}", NameOf(node_->op),
                        node_->origin.empty() ? "no ONNX node" : node_->origin, message);
  }

  const Graph& graph_;
  const Users users_;
  const Node* node_ = nullptr;
  std::unordered_set<const Value*> values_;  // Those in scope.
  Ranges ranges_;                            // Of the ports' symbols, or of the body's.
};

}  // namespace

void Verify(const Graph& graph) { Verifier(graph).Run(); }

}  // namespace sylvite
