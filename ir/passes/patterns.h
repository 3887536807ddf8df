#pragma once

// Small tests on a value's producer, for passes that match shapes of graph.

#include "ir/graph.h"

namespace sylvite {

inline bool Is(const Value* value, Fn fn) {
  const auto* map = value->From<Map>();
  return map != nullptr && map->fn == fn;
}

inline bool IsViewed(const Value* value) {
  return value->producer != nullptr && IsView(value->producer->op);
}

inline const Value* Unbroadcast(const Value* value) {
  return value->From<Broadcast>() != nullptr ? value->operand() : value;
}

}  // namespace sylvite
