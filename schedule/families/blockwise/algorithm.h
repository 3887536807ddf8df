#pragma once

#include <Halide.h>

#include "schedule/families/blockwise/family.h"
#include "schedule/halide/operands.h"

namespace sylvite {

// Each Func starts with the column within a step of `Tile::columns`. They are defined beyond the
// last column and the last row, so that every tile is whole.
struct BlockwiseAlgorithm {
  Halide::Func result;
  // The decoded weights, over (column, step within a word, word, block, step of columns).
  Halide::Func weights;
  // Over (column, row, step of columns, batches...).
  Halide::Func total;
  Halide::RDom terms;  // The total's. For exact sums they are the blocks.
  // Exact sums of runs of a block, over (column, row, run, block, step of columns, batches...).
  Halide::Func run;
  Halide::RDom run_terms;
  int runs = 1;  // In each block.
  Halide::Var within_word, position;
};

BlockwiseAlgorithm DefineBlockwise(const Operands& operands, const Blockwise& family,
                                   const Blockwise::Tile& tile);

}  // namespace sylvite
