#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "frontend/faults.h"
#include "frontend/file/model.h"
#include "frontend/limits.h"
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
  OnnxValues Run();

 private:
  class Site;
  class Fork;
  using Nodes = std::span<const ModelNode* const>;

  // What a node needs to know before it can be imported: the rank of a late input, or the length of
  // a list.
  struct Question {
    const Value* selector;  // One i64.
    Ints answers;           // Several, with the likeliest first.
    std::string input;
  };

  // A walk of a subgraph, or of some of the nodes of `outer`'s own graph.
  GraphWalk(GraphWalk& outer, const ModelGraph& graph, Builder& builder, Faults& faults,
            Premises premises);

  // How many more bytes of constants the model may compute.
  struct Folding {
    void Note(const OnnxValue& value, bool is_stored);

    int64_t room = kFreeFoldedBytes;
    std::unordered_set<const std::byte*> seen;  // Reshaped constants share their bytes.
  };

  void ImportNodes(Nodes nodes);
  // These import nothing if they give a question.
  std::optional<Question> ImportNode(const ModelNode& node);
  std::optional<Question> ImportWithLists(const ModelNode& node, const Importer* importer,
                                          OnnxValues inputs);
  void RunImporter(const ModelNode& node, const Importer* importer, OnnxValues inputs);
  // The node that errors name.
  std::string OriginOf(const ModelNode& node) const;
  void DefineOutputs(const ModelNode& node, const OnnxValues& outputs);
  OnnxValue Lookup(const std::string& name);
  // Without the ranks that the premises exclude, and so perhaps as a plain tensor.
  OnnxValue LookupHere(const std::string& name);

  const ModelGraph& graph_;
  Builder& builder_;
  Faults& faults_;
  WalkState& state_;
  GraphWalk* outer_ = nullptr;  // Has the names that this does not.
  std::string caller_;  // Within an operator's function body, the origin of the model's own node.
  // How many versions of these nodes the forks around them make, and what the nearest asks about.
  int64_t versions_ = 1;
  const Value* selector_ = nullptr;
  Premises premises_;
  std::shared_ptr<Folding> folding_ = std::make_shared<Folding>();  // One for the whole model.
  std::unordered_map<std::string, OnnxValue> values_;
};

}  // namespace sylvite
