#pragma once

// Finds the runs of nodes that are worth computing band by band.

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"
#include "ir/passes/bands.h"

namespace sylvite {

struct Link {
  const Node* node;
  int axis;  // Of its result.
  std::vector<int> operand_axes;
};

struct Chain {
  // The last node comes first. No other's result is used outside the chain.
  std::vector<Link> links;
  int64_t height = 0;  // Of a band of the last node's result.

  const Value* result() const { return links[0].node->output(); }
  const Dim& extent() const { return result()->shape()[links[0].axis]; }
  // The rows that each node must make, so that the last can make `rows`.
  std::unordered_map<const Node*, RowRange> RowsFor(const RowRange& rows) const;
};

// Chains that hold the tensors of more than `large_bytes`, in bands of about half that size.
std::vector<Chain> FindChains(const Graph& graph, int64_t large_bytes);

}  // namespace sylvite
