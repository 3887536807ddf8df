#pragma once

// A kernel as loops over flat memory. Every view has become strides, and axes that all operands
// walk in step have merged, so one algorithm serves every rank and layout.

#include <functional>
#include <unordered_map>
#include <variant>
#include <vector>

#include "ir/graph.h"

namespace sylvite {

// One stream of elements that the kernel reads or writes.
struct Access {
  const Value* base;  // A parameter of the region, or an Iota, or null for the result.
  DType dtype;        // As it is used. The base's may be narrower.
  Dim offset;
};

struct Axis {
  Dim extent;
  std::vector<Dim> strides;  // In elements, one for each access.
};

// Nothing but elementwise work and gathers.
struct Pointwise {};

// Reduces, all over one axis. If that is their operands' last it is axis 0 of the nest; otherwise
// it is axis 1, and axis 0 runs across the rows. At least one more axis follows it.
struct Rows {
  bool along_last;
  bool stores_whole_rows;  // Else one element for each row.
  // Values that several passes over a row need and that are dear to compute again.
  Values kept;

  int axis() const { return along_last ? 0 : 1; }
};

// A MatMul, or a Conv that is not depthwise. Axis 0 is the columns, along which only the right
// operand moves; axis 1 is the rows, along which only the left one does; the rest are batches.
struct Contraction {
  const Value* product;
  int lhs, rhs;            // Accesses.
  std::vector<Axis> sums;  // Innermost first.
  // The left operand may walk the rows unevenly, as an image's pixels are. This splits a row's
  // number into digits, the least first, and replaces its stride on axis 1.
  struct Digit {
    Dim extent, stride;
  };
  std::vector<Digit> digits;
  // Whether the right operand has been packed in panels; see pack_weights.h.
  bool packed = false;
  // Above 1, sums[0] is so many terms that lie side by side in each column, for one instruction.
  int terms_per_lane = 1;
};

// How taps move along one spatial axis.
struct Side {
  Dim taps, before, input_extent, input_stride, weight_stride;
  int64_t stride, dilation;
  bool pads_before, pads_after;
};

// A Winograd. The axes are a Stencil's. It is one contraction for each position in a tile, and its
// `sums` are the input channels and those positions. Its weights are always packed.
struct WinogradTiles : Contraction {
  std::vector<Side> sides;
  int side;

  // How many results a tile has along each axis.
  int step() const { return side - 2; }
};

// A Window or a depthwise Conv. The axes are the channels, the spatial ones from last to first,
// and the batch.
struct Stencil {
  const Value* folded;
  Fn combine;
  int input;
  int weights;              // An access, or -1 for a Window.
  std::vector<Side> sides;  // One for each spatial axis, in the nest's order.
};

// Where a Gather reads: its access stands still on the gathered axis.
struct Table {
  int access;
  Dim extent, stride;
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
  std::variant<Pointwise, Rows, Contraction, WinogradTiles, Stencil> family;

  // The family if it is a Contraction or WinogradTiles, else null.
  Contraction* contraction();
  const Contraction* contraction() const;
  // The extents of the axes over which the result is written.
  Shape StoredExtents() const;
  // The widest element that it computes with.
  int ElementBytes() const;
};

// `region` is a Kernel's, and must outlive the nest.
Nest BuildNest(const Region& region);

// Visits, in a fixed order, every Dim that the kernel's code needs.
void ForEachDim(const Nest& nest, const std::function<void(const Dim&)>& visit);

}  // namespace sylvite
