#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "ir/dot.h"
#include "ir/graph.h"
#include "schedule/families/interface.h"

namespace sylvite {

// A BlockMatMul. Axis 0 of its nest is the columns, axis 1 the rows, and the rest are batches.
struct Blockwise {
  static std::optional<Blockwise> Arrange(const Node* leader, NestBuilder& builder);
  Settings Fields() {
    return {"blockwise",
            {{"columns", &many.columns},
             {"rows", &many.rows},
             {"few_rows", &few_rows},
             {"few_columns", &few.columns},
             {"prefetch", &prefetch}}};
  }
  void Default(const Sizing& sizing);
  void Check(const Limits& limits) const;
  Footprint Measure(const Nest& nest) const;
  Pipelines Lower(const Operands& operands) const;

  // One of the op's operands.
  struct Operand {
    int access;
    // For the matrix's parts, from a panel, a row and a column to the next. For the left operand's,
    // just along its last axis.
    std::vector<Dim> strides;
  };
  struct Tile {
    Vectors columns;
    int rows = 1;
  };

  // Whether each block is summed as integers.
  bool is_exact() const { return parts.size() > BlockMatMul::kLeftScales; }
  // Whether an instruction takes four bytes of the left operand, which is then read as words.
  bool takes_words() const { return op.dot.has_value(); }
  // How many multiplications one word of codes goes into.
  int StepsPerWord() const {
    return static_cast<int>(op.terms_per_word()) / (takes_words() ? 4 : 1);
  }
  bool MayHaveFewRows(const Nest& nest) const { return nest.extent(1).range().min <= few_rows; }
  bool MayHaveManyRows(const Nest& nest) const {
    return std::min(nest.extent(1).range().max, kMaxDim) > few_rows;
  }

  BlockMatMul op;
  const Value* result;
  std::vector<Operand> parts;  // In the op's order.
  int64_t blocks;
  const Dot* dot = nullptr;

  // Its schedule. A call with up to `few_rows` takes one at a time, and decodes the weights in
  // registers. Any other decodes each step of columns to scratch, once for all its tiles.
  Tile many, few;
  int few_rows = 0;
  bool prefetch = false;
};

}  // namespace sylvite
