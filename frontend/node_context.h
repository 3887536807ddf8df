#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "frontend/file/model.h"
#include "frontend/loop_form.h"
#include "frontend/onnx_value.h"
#include "frontend/premises.h"
#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// What all the graphs of one model share while it is imported.
struct WalkState {
  std::optional<int64_t> max_trips;  // --max-trips.
  bool shortens_formulas = false;    // See long_formulas.h.
  int malformed_nodes = 0;           // Faults met so far that no choice of shapes would mend.
  std::map<const ModelGraph*, LoopForm> loop_forms;  // By body.
  std::set<const Value*> states;                     // The inputs that --state names.
  // These two tell random draws apart.
  std::vector<Dim> trips;  // Of the loops around the node.
  int64_t random_nodes = 0;
};

// Lives while a loop's body is imported.
class WithinTrip {
 public:
  WithinTrip(WalkState& state, const Dim& trip) : state_(state) { state_.trips.push_back(trip); }
  ~WithinTrip() { state_.trips.pop_back(); }

 private:
  WalkState& state_;
};

// The graph around a node.
class Surroundings {
 public:
  virtual ~Surroundings() = default;
  virtual WalkState& state() = 0;
  virtual Premises& premises() = 0;
  // Imports one of the node's subgraphs through `builder`, and gives its outputs, which may be late
  // tensors. Throws SubgraphError.
  virtual OnnxValues Import(const ModelGraph& graph, Builder& builder, const OnnxValues& arguments,
                            const Premises& premises) = 0;
};

// What an importer sees of one ONNX node. The node has passed onnx's checker, and its inputs have
// types that its schema allows.
class NodeContext {
 public:
  NodeContext(const ModelNode& node, OnnxValues inputs, Builder& builder,
              Surroundings& surroundings);

  Builder& builder() const { return builder_; }
  int64_t opset() const { return node_.opset; }

  // An optional input that is omitted is null, as is one that is not a plain tensor.
  const Value* input(size_t index) const {
    return index < inputs_.size() ? inputs_[index] : nullptr;
  }
  Values& inputs() { return inputs_; }
  // The inputs, of any kind.
  const OnnxValues& values() const { return values_; }

  // For outputs of any kind. The importer then returns what this does, which is nothing.
  Values SetOutputs(OnnxValues outputs);
  // What was set, else the tensors that the importer has returned.
  OnnxValues Outputs(const Values& returned) const;

  Surroundings& surroundings() const { return surroundings_; }
  const ModelGraph* FindSubgraph(const std::string& attribute) const;
  const ModelGraph& Subgraph(const std::string& attribute) const;
  // Imports it through `builder`, which is this node's or one within it, and gives its outputs.
  OnnxValues ImportSubgraph(const std::string& attribute, Builder& builder,
                            const OnnxValues& arguments) const;

  // Of the first output, if the file says. It may be stale, so what relies on it must check it.
  std::optional<int> declared_rank() const { return node_.declared_rank; }

  size_t output_count() const { return node_.outputs.size(); }
  bool WantsOutput(size_t index) const {
    return index < output_count() && !node_.outputs[index].empty();
  }

  // The attribute, else the schema's default at this opset, else nothing.
  template <typename T>
  std::optional<T> Find(const std::string& name) {
    const Attribute* attribute = Consume(name);
    return attribute != nullptr ? std::optional(std::get<T>(*attribute)) : std::nullopt;
  }
  // For an attribute that the schema requires or gives a default.
  template <typename T>
  T Get(const std::string& name) {
    return Find<T>(name).value();
  }
  // False where the attribute does not exist.
  bool Flag(const std::string& name) { return Find<int64_t>(name).value_or(0) != 0; }
  // For an attribute that cannot affect the result.
  void Ignore(const std::string& name) { Consume(name); }

  // A list of integers that was the attribute `name` in early opsets, and is input `index` in later
  // ones. Null if the node has neither.
  const Value* ListOperand(const std::string& name, size_t index);

  // Throws UserError if the importer has passed over an attribute.
  void RequireAllConsumed() const;

 private:
  const Attribute* Consume(const std::string& name);

  const ModelNode& node_;
  Values inputs_;
  OnnxValues values_;
  Builder& builder_;
  Surroundings& surroundings_;
  OnnxValues outputs_;
  std::set<std::string> consumed_;
};

// Gives a value for each output up to the last that is wanted. Throws UserError.
using Importer = std::function<Values(NodeContext&)>;

}  // namespace sylvite
