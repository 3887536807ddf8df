#pragma once

// The primitives on concrete tensors. InferTypes has accepted the operands, every Dim is a
// constant, and `extents` are those of the result, which is not empty.

#include <vector>

#include "ir/ops.h"
#include "ir/tensor.h"

namespace sylvite {

using Tensors = std::vector<Tensor>;

// elementwise.cc
Tensor Compute(const Map& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Cast& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Bitcast& op, const Tensors& in, const Ints& extents);
// Makes each true element of a bool tensor 1. Other tensors stay as they are.
Tensor NormalizeBools(const Tensor& tensor);
// Each tensor of f16 as f32, and back. An operation on those, once rounded, is the one of f16.
Tensors WidenF16(Tensors tensors);
Tensor RoundToF16(const Tensor& floats);

// moves.cc
Tensor Compute(const Constant& op, const Tensors& in, const Ints& extents);
Tensor Compute(const FromDims& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Iota& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Uninitialized& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Reshape& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Transpose& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Broadcast& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Slice& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Pad& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Concat& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Gather& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Insert& op, const Tensors& in, const Ints& extents);

// folds.cc
Tensor Compute(const Reduce& op, const Tensors& in, const Ints& extents);
Tensor Compute(const MatMul& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Conv& op, const Tensors& in, const Ints& extents);
Tensor Compute(const Window& op, const Tensors& in, const Ints& extents);

// block_matmul.cc
Tensor Compute(const BlockMatMul& op, const Tensors& in, const Ints& extents);

// winograd.cc
Tensor Compute(const Winograd& op, const Tensors& in, const Ints& extents);

// The product of extents[begin..end).
inline int64_t CountBetween(const Ints& extents, size_t begin, size_t end) {
  int64_t count = 1;
  for (size_t i = begin; i < end; ++i) count *= extents[i];
  return count;
}

inline Tensor Filled(const Tensor& scalar, const Ints& extents) {
  return scalar.Strided(extents, Ints(extents.size(), 0), 0);
}

}  // namespace sylvite
