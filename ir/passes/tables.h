#pragma once

#include <optional>

#include "ir/block_matrix.h"
#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// A Gather of whole rows of a matrix, as from a table of embeddings.
struct TableLookup {
  const Value* table;    // [1..., rows, width].
  const Value* indices;  // [any..., 1].

  // The same rows, from a matrix that has them as its columns.
  const Value* From(Builder& b, const BlockMatrix& matrix) const;
};

std::optional<TableLookup> MatchTableLookup(const Gather& gather, const Values& inputs);

}  // namespace sylvite
