#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// Constant weights that are quantised in blocks, packed as a BlockMatMul reads them. The layout is
// the same on every target. So equal matrices share their memory, whether they are multiplied or
// gathered from.
class BlockMatrix {
 public:
  struct Form {
    int64_t bits, block, depth, columns;

    int64_t blocks() const { return (depth + block - 1) / block; }
    bool CanPack() const { return depth > 0 && columns > 0 && block * bits % 32 == 0; }
  };
  // Gives the `depth` codes of one column, a byte for each.
  using ColumnReader = std::function<void(int64_t column, std::span<uint8_t> codes)>;

  // `scales` are [columns, blocks] of f32, f16 or bf16. `zeros` are that shape or a scalar, of u8
  // or of any of those floats.
  BlockMatrix(const Form& form, const ColumnReader& read, const Tensor& scales,
              const Tensor& zeros);

  // Takes f32[rows..., depth]. If `may_round_left`, it rounds each block of that to 8 bits where
  // the product can then be one of integers.
  const Value* Multiply(Builder& b, const Value* left, bool may_round_left) const;
  // The columns that the i64 `indices` name, as f32[indices..., depth]. All must be in range.
  const Value* TakeColumns(Builder& b, const Value* indices) const;

 private:
  BlockMatMul op_;
  int64_t depth_;
  Tensor words_, scales_, zeros_;
};

}  // namespace sylvite
