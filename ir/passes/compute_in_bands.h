#pragma once

#include <cstdint>
#include <set>

#include "ir/graph.h"

namespace sylvite {

struct Banding {
  int64_t large_bytes = INT64_MAX;
  int bands_per_large =
      2;                  // A band of a tensor should take no more than this share of those bytes.
  std::set<int> skipped;  // The numbers of the chains of nodes that are left whole after all.
};

// Keeps tensors of more than `large_bytes` out of memory where it can: the nodes that make and use
// them run together, on one band of rows after another. A band hands the rows that the next
// needs too on to that. With a dynamic extent they are computed twice. No bit of a result changes.
Graph ComputeInBands(const Graph& graph, const Banding& banding);

}  // namespace sylvite
