#pragma once

// Reads a model's inputs and outputs structs through its sylvite_model.

#include "runtime/sylvite.h"

namespace sylvite {

inline constexpr int64_t kMaxElements = INT32_MAX;

template <typename T>
const T& FieldAt(const void* fields, size_t offset) {
  return *reinterpret_cast<const T*>(static_cast<const char*>(fields) + offset);
}

template <typename T>
T& FieldAt(void* fields, size_t offset) {
  return *reinterpret_cast<T*>(static_cast<char*>(fields) + offset);
}

// These two are for SYLVITE_FIELD_POINTER.

inline int64_t ExtentOf(const sylvite_model& model, const sylvite_port& port, int axis,
                        const void* inputs) {
  const int64_t extent = port.extents[axis];
  return extent >= 0 ? extent : FieldAt<int64_t>(inputs, model.dimensions[-1 - extent]->offset);
}

// Stops at kMaxElements + 1.
inline int64_t CountOf(const sylvite_model& model, const sylvite_port& port, const void* inputs) {
  int64_t count = 1;
  for (int axis = 0; axis < port.rank; ++axis) {
    count *= ExtentOf(model, port, axis, inputs);
    if (count > kMaxElements) count = kMaxElements + 1;
  }
  return count;
}

inline uint64_t BytesOf(const sylvite_port& port, int64_t count) {
  return (static_cast<uint64_t>(count) * port.element_bits + 7) / 8;
}

}  // namespace sylvite
