#pragma once

// How a node makes a part of its result, cut along one axis, from parts of its operands.

#include <optional>
#include <vector>

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

// Positions on an axis, up to but without `end`. They may lie outside the tensor.
struct RowRange {
  Dim first, end;
};

// Those of them that lie inside it.
struct Band {
  Dim start, count;
};

// Some row must be inside.
Band BandOf(const RowRange& rows, const Dim& extent);

// For an operand that every band reads whole.
inline constexpr int kUncut = -1;

// The axis on which each operand is cut, or nothing if the result cannot be cut on `axis`.
std::optional<std::vector<int>> OperandAxes(const Node& node, int axis);

// Results keep their bits only if the node makes them in whole steps of so many rows.
int64_t RowsPerStep(const Node& node, int axis);

// What these rows of the result read of each operand that is cut.
RowRange RowsRead(const Node& node, int axis, const RowRange& rows);

// The op that makes the band `result` from `operand`, the band of RowsRead.
Op OpForBand(const Node& node, int axis, const Band& result, const Band& operand);

// Zeros, but for `start` on that axis of the value.
std::vector<Dim> StartsAt(const Value* value, int axis, const Dim& start);

// That band of the value.
const Value* Cut(Builder& builder, const Value* value, int axis, const Band& band);

}  // namespace sylvite
