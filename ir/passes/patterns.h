#pragma once

// Small tests on a value's producer, for passes that match shapes of graph.

#include <numeric>
#include <utility>

#include "ir/graph.h"

namespace sylvite {

inline bool IsViewed(const Value* value) {
  return value->producer != nullptr && IsView(value->producer->op);
}

inline Transpose SwapWithNext(int rank, int axis) {
  Ints order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[axis], order[axis + 1]);
  return {order};
}

// Whether only views and casts lead to it from a constant.
inline bool IsWeight(const Value* value) {
  while (IsViewed(value) || value->From<Cast>() != nullptr) value = value->operand();
  return value->From<Constant>() != nullptr;
}

inline const Value* Unbroadcast(const Value* value) {
  return value->From<Broadcast>() != nullptr ? value->operand() : value;
}

// The elements of a constant as they are stored, which for an f32 value may be as halves. Null if
// the value is no constant.
inline const Tensor* StoredConstant(const Value* value) {
  const auto* constant = (IsWidenedHalf(value) ? value->operand() : value)->From<Constant>();
  return constant != nullptr ? &constant->value : nullptr;
}

}  // namespace sylvite
