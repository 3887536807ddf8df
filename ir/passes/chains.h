#pragma once

// Finds the runs of nodes that are worth computing band by band.

#include <cstdint>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"
#include "ir/passes/bands.h"

namespace sylvite {

struct Link {
  const Node* node;
  int axis;  // Of its result.
  std::vector<int> operand_axes;
  bool is_kept =
      false;  // Whether its rows are in memory, where the next band could take them over.
};

struct Chain {
  // The last node comes first. No other's result is used outside the chain.
  std::vector<Link> links;
  int64_t height = 0;  // Of a band of the last node's result.

  const Value* result() const { return links[0].node->output(); }
  const Dim& extent() const { return result()->shape()[links[0].axis]; }
  // The rows of each node that the last needs, to make `rows`. A node in `done` has made those
  // before that row already. One that is left out is not needed.
  using Rows = std::unordered_map<const Node*, RowRange>;
  using Done = std::unordered_map<const Node*, Dim>;
  Rows RowsFor(const RowRange& rows, const Done& done = {}) const;
};

// Those of the `needed` rows that the link has yet to make, or nothing if there are none.
std::optional<RowRange> FreshRows(const Link& link, RowRange needed, const Chain::Done& done);

// Chains that hold the tensors of more than `large_bytes`, in bands of about `band_bytes`.
std::vector<Chain> FindChains(const Graph& graph, int64_t large_bytes, int64_t band_bytes);

}  // namespace sylvite
