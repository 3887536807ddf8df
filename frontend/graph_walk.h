#pragma once

#include <functional>
#include <memory>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/faults.h"
#include "frontend/limits.h"
#include "frontend/model.h"
#include "frontend/node_context.h"
#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// As in `node "sum" (Add, opset 17)`.
std::string Origin(const ModelNode& node);
std::string OperatorName(const ModelNode& node);

// One pass over the nodes of a graph, which imports them through a builder. It goes on after a
// fault, so as to find them all; a value that is lost to one does not exist.
class GraphWalk {
 public:
  // Of a model's main graph.
  GraphWalk(const ModelGraph& graph, Builder& builder, Faults& faults, WalkState& state)
      : graph_(graph), builder_(builder), faults_(faults), state_(state) {}

  // Names a value. Throws UserError if the name is taken.
  void Define(const std::string& name, OnnxValue value);
  // Gives the name to a lost value, unless it is taken.
  void MarkLost(const std::string& name) { values_.try_emplace(name); }

  // Imports the nodes, once the inputs are defined, and gives the outputs.
  OnnxValues Run() { return RunFrom(0); }

 private:
  class Site;
  // Imports what follows a graph, from that graph's outputs.
  using Sequel = std::function<OnnxValues(const GraphWalk& ended, OnnxValues outputs)>;

  // How many more bytes of constants the model may compute.
  struct Folding {
    void Note(const OnnxValue& value, bool is_stored);

    int64_t room = kFreeFoldedBytes;
    std::unordered_set<const std::byte*> seen;  // Reshaped constants share their bytes.
  };

  OnnxValues RunFrom(size_t first);
  // Gives the walk's results if the node has imported all that follows it.
  std::optional<OnnxValues> ImportNode(size_t index);
  // The node that errors name.
  std::string OriginOf(const ModelNode& node) const;
  void DefineOutputs(const ModelNode& node, const OnnxValues& outputs);
  OnnxValue Lookup(const std::string& name);

  const ModelGraph& graph_;
  Builder& builder_;
  Faults& faults_;
  WalkState& state_;
  // Has the names that this does not: a walk of the enclosing graph, or of this one's first part.
  GraphWalk* outer_ = nullptr;
  Sequel sequel_;
  std::string caller_;  // Within an operator's function body, the origin of the model's own node.
  bool ends_in_arm_ = false;  // Whether the last outputs that it imports are those of an If's arm.
  Premises premises_;
  std::shared_ptr<Folding> folding_ = std::make_shared<Folding>();  // One for the whole model.
  std::unordered_map<std::string, OnnxValue> values_;
};

}  // namespace sylvite
