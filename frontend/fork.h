#pragma once

#include <map>
#include <string>
#include <vector>

#include "frontend/graph_walk.h"
#include "frontend/ops/control/branches.h"

namespace sylvite {

// Imports a node that has a question twice, in the arms of an If: once for the likeliest answer,
// and once for the others, where the node may ask again. The nodes that depend on it follow it into
// the arms, until what they give has the same shape in both.
class GraphWalk::Fork {
 public:
  Fork(GraphWalk& walk, Question question) : walk_(walk), question_(std::move(question)) {}

  // The first of the nodes is the one that asks. Gives those that are still to be imported.
  std::vector<const ModelNode*> Run(Nodes nodes);

 private:
  using Arms = std::array<GraphWalk, 2>;

  // Imports the nodes that need nothing from the fork, and gives the rest.
  std::vector<const ModelNode*> ImportIndependent(Nodes nodes);
  // Gives how many of the nodes it has imported.
  size_t ImportInArms(Nodes nodes, Branches& branches, Arms& arms);
  bool AlignShapes(Branches& branches, Arms& arms) const;
  void Join(Branches& branches, Arms& arms, bool has_lasting_fault);

  GraphWalk& walk_;
  const Question question_;
  std::map<std::string, int>
      unread_;  // For each value of the arms, how many nodes have yet to read it.
};

}  // namespace sylvite
