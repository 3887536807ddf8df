#pragma once

#include <cstdint>
#include <string>

#include "ir/graph.h"

namespace sylvite {

enum class WeightFormat : uint8_t { kF16, kInt8, kInt4 };

// What CompressWeights did. An error is the norm of the change in weights, over their own norm.
struct Compression {
  int64_t tensors = 0;
  int64_t bytes_before = 0, bytes_after = 0;
  double error = 0;
  double worst_error = 0;  // Of one tensor.
  std::string worst_origin;
};

// --weights: rounds the float weights of products and of tables, from their values alone.
//
// Integers get a scale for each block of a matrix's column, or for each filter of a convolution.
// Convolutions get 8 bits at the least, as do tables that no product shares. Small tensors stay as
// they are, and so does one with a weight that the format cannot hold.
Graph CompressWeights(const Graph& graph, WeightFormat format, Compression& report);

}  // namespace sylvite
