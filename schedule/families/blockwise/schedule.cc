#include <algorithm>
#include <format>
#include <limits>
#include <utility>
#include <vector>

#include "schedule/families/blockwise/family.h"

namespace sylvite {
namespace {

// Decoding a word takes about as long as multiplying by it, so two rows repay no copy.
constexpr int kFewRows = 2;
constexpr int kMostRows = 8;

// The tile that takes the fewest issue slots for each result.
Blockwise::Tile BestTile(const Sizing& sizing, const Blockwise& family) {
  const auto& [nest, isa, core, thrift] = sizing;
  // Exact sums go into floats after each block. With few registers, those wait on the stack.
  const int per_sum = family.is_exact() && isa.vector_registers > 16 ? 2 : 1;
  const int spare = family.dot->temporaries + (family.is_exact() ? 2 : 0);
  Blockwise::Tile best;
  double least = std::numeric_limits<double>::infinity();
  for (int rows = 1; rows <= AtMost(kMostRows, nest.extent(1)); ++rows) {
    for (int vectors = 1; vectors * (rows * per_sum + 1) + spare <= isa.vector_registers;
         ++vectors) {
      const double step = std::max(rows * vectors, core.sums_in_flight) +
                          core.left_load_cost * rows + core.right_load_cost * vectors;
      const double cost =
          step * Steps(nest.extent(1), rows) * Steps(nest.extent(0), vectors * sizing.Lanes());
      if (cost >= least || vectors > core.sums_in_flight) continue;
      least = cost;
      best = {{sizing.Lanes(), vectors}, rows};
    }
  }
  return best;
}

}  // namespace

void Blockwise::Default(const Sizing& sizing) {
  const auto& [nest, isa, core, thrift] = sizing;
  dot = takes_words() ? &*std::ranges::find(isa.dots, op.dot.value_or(""), &Dot::name)
                      : &isa.float_dot();
  many = BestTile(sizing, *this);
  // Several panels at once are several streams, which memory serves faster than one.
  const auto vectors = static_cast<int>(Steps(nest.extent(0), sizing.Lanes()));
  few.columns = {sizing.Lanes(), std::min(isa.vector_registers / 4, vectors)};
  while (few.columns.count > 2 && vectors % few.columns.count != 0) --few.columns.count;
  few_rows = kFewRows;
  const std::vector<Dim> scratch = Measure(nest).scratch;
  if (thrift.small_code || (!scratch.empty() && scratch[0].offset() > thrift.scratch_bytes))
    few_rows = kMaxDim;
  prefetch = !thrift.small_code;
}

void Blockwise::Check(const Limits& limits) const {
  Limits::Within("rows", many.rows, 1, kMostVectors);
  Limits::Within("few_rows", few_rows, 0, kMaxDim);
  for (const auto& [name, tile] : {std::pair("columns", many), std::pair("few_columns", few)}) {
    limits.CheckVectors(name, tile.columns);
    Limits::Require(BlockMatMul::kPanel % tile.columns.lanes == 0,
                    std::format("the lanes of {} must divide {}", name, BlockMatMul::kPanel));
    limits.CheckTile(tile.columns, tile.rows, StepsPerWord());
  }
}

// The loops are the tiles of rows, the steps of columns, and then the batches.
Footprint Blockwise::Measure(const Nest& nest) const {
  const int64_t depth = blocks * op.block;
  const Tile& tile = MayHaveManyRows(nest) ? many : few;
  Shape loops = nest.StoredExtents();
  loops[1] = CeilDiv(nest.extent(0), tile.columns.width());
  loops[0] = CeilDiv(nest.extent(1), tile.rows);
  Footprint footprint = {.outer_loops = loops,
                         .multiply_adds = Product(nest.StoredExtents()) * depth,
                         .work = depth,
                         .reading_work = MayHaveFewRows(nest) ? 4 * depth * op.columns : 0};
  // Each task decodes the columns that it needs, so the tasks divide those if there are enough.
  if (ProvablyAtMost(4, loops[1])) footprint.best_task_loop = 1;
  for (const Operand& part : parts)
    footprint.dims.insert(footprint.dims.end(), part.strides.begin(), part.strides.end());
  if (MayHaveManyRows(nest))
    footprint.scratch = {depth / op.terms_per_word() * StepsPerWord() * tile.columns.width() * 4};
  return footprint;
}

}  // namespace sylvite
