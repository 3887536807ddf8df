#pragma once

// A kernel as loops over flat memory. Every view has become strides, and axes that all operands
// walk in step have merged, so one algorithm serves every rank and layout.

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// One stream of elements that the kernel reads or writes.
struct Access {
  const Value* base;  // A parameter of the region, or an Iota, or null for the result.
  DType dtype;        // As it is used.
  DType stored;       // As it is read from memory, which may be narrower.
  Dim offset;
};

struct Axis {
  Dim extent;
  std::vector<Dim> strides;  // In elements, one for each access.
};

// Where a Gather reads: its access stands still on the gathered axis.
struct Table {
  int access;
  Dim extent, stride;
  // If the table is a product's packed weights, `stride` leads from one panel of so many positions
  // to the next. Within a panel they are neighbours.
  int64_t panel_width = 1;
};

struct Nest {
  static constexpr int kResult = 0;  // The access that writes.

  const Value* stored;
  std::vector<Access> accesses;
  std::vector<Axis> axes;  // Innermost first.
  // The access of each value that is read element by element.
  std::unordered_map<const Value*, int> loads;
  std::vector<std::pair<const Node*, Table>> tables;
  std::vector<const Node*> computed;  // In order.
  // An axis that is folded into one element of the result, if there is one.
  std::optional<int> folded_axis;

  const Dim& extent(int axis) const { return axes[axis].extent; }
  // The size of an element as that access finds it in memory.
  int StoredBytes(int access) const;
  // The extents of the axes over which the result is written.
  Shape StoredExtents() const;
  // The node that adds something from memory to these integer sums, or takes it off, if only that
  // reads them. They may then just as well start from it.
  const Node* AdditionTo(const Value* sums) const;
  // An estimate of the bytes that it reads and writes, each counted once.
  Dim BytesMoved() const;
  // The widest element that it computes with.
  int ElementBytes() const;
};

// Appends each axis's extent and strides.
void AppendDims(std::span<const Axis> axes, std::vector<Dim>& dims);

}  // namespace sylvite
