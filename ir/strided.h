#pragma once

#include <optional>
#include <vector>

#include "ir/ops.h"

namespace sylvite {

// What a chain of views comes to: element `index` lies at offset + sum(index[i] * strides[i]) in
// the dense tensor that the chain starts from. An axis of extent 1 has stride 0.
struct Strided {
  Shape shape;
  std::vector<Dim> strides;
  Dim offset;
};

Strided Dense(const Shape& shape);

// Applies a Reshape, Transpose, Broadcast or Slice. Only a Reshape can fail, when it merges axes
// that do not lie one within the other.
std::optional<Strided> ApplyView(const Strided& source, const Op& view);

// Axes of the two sides of a reshape that span the same elements. Those of extent 1 are left out.
struct ReshapeGroup {
  Ints from, to;
};
std::vector<ReshapeGroup> GroupReshapedAxes(const Shape& from, const Shape& to);

// The order of the Transpose that undoes this one.
Ints InverseOrder(const Ints& order);

template <typename T>
std::vector<T> Permuted(const std::vector<T>& items, const Ints& order) {
  std::vector<T> permuted;
  for (const int64_t axis : order) permuted.push_back(items[axis]);
  return permuted;
}

}  // namespace sylvite
