#pragma once

#include <cstdint>
#include <optional>

#include "ir/block_matrix.h"
#include "ir/graph.h"

namespace sylvite {

// Reads a tensor that has a row for each column. A u8 holds several codes, from its low bits up. An
// element of a narrower type is one, and is made unsigned by flipping its SignBitOf.
BlockMatrix::ColumnReader ReadCodes(const Tensor& codes, const BlockMatrix::Form& form);
int SignBitOf(DType dtype);

// Packs a matrix as ONNX Runtime's operators give it. `scales` and `zeros` have a row for each
// column, in any shape. Zeros of u8 are packed as the codes are, and null stands for `usual_zero`.
// Nothing unless all is constant and of the right size.
std::optional<BlockMatrix> PackConstants(const BlockMatrix::Form& form,
                                         const BlockMatrix::ColumnReader& read, const Value* scales,
                                         const Value* zeros, int usual_zero);

}  // namespace sylvite
