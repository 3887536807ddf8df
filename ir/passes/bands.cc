#include "ir/passes/bands.h"

#include <span>

#include "ir/passes/groups.h"
#include "ir/sliding.h"

namespace sylvite {
namespace {

bool Slides(const Node& node) {
  return node.As<Conv>() || node.As<Winograd>() || node.As<Window>();
}

// The operand's axis that a Reshape leaves as it is.
std::optional<int> KeptAxis(std::span<const Dim> from, std::span<const Dim> to, int axis) {
  for (int kept = 0; kept < std::ssize(from); ++kept) {
    if (from[kept] == to[axis] && Product(from.first(kept)) == Product(to.first(axis))) return kept;
  }
  return std::nullopt;
}

}  // namespace

Band BandOf(const RowRange& rows, const Dim& extent) {
  const Dim start = Max(rows.first, 0);
  // Spelt so that the count is plainly at most that of `rows`, for planning memory.
  return {start, Max(Min(Min(extent - start, rows.end - rows.first), rows.end), 1)};
}

std::optional<std::vector<int>> OperandAxes(const Node& node, int axis) {
  if (node.outputs.size() != 1 || node.inputs.empty()) return std::nullopt;
  const Shape& from = node.inputs[0]->shape();
  const Shape& to = node.output()->shape();
  const int rank = node.output()->rank();
  std::vector<int> axes(node.inputs.size(), axis);
  bool can_cut = true;
  if (Slides(node)) {
    axes.back() = kUncut;
    axes.front() = axis;
    can_cut = axis == 0 || (axis < rank - 1 && TapsOf(node)[axis - 1].constant() &&
                            SlidingOf(node).before[axis - 1].constant());
  } else if (node.As<MatMul>() != nullptr) {
    if (axis == rank - 2) axes[1] = kUncut;
    can_cut = axis < rank - 1;
  } else if (node.As<BlockMatMul>() != nullptr) {
    axes[BlockMatMul::kWords] = axes[BlockMatMul::kScales] = axes[BlockMatMul::kZeros] = kUncut;
    can_cut = axis < rank - 1;
  } else if (const auto* transpose = node.As<Transpose>()) {
    axes[0] = static_cast<int>(transpose->order[axis]);
  } else if (node.As<Reshape>() != nullptr) {
    axes[0] = KeptAxis(from, to, axis).value_or(kUncut);
    can_cut = axes[0] != kUncut;
  } else if (node.As<Broadcast>() != nullptr) {
    if (from[axis] == 1) axes[0] = kUncut;
    can_cut = from[axis] == 1 || from[axis] == to[axis];
  } else if (const auto* slice = node.As<Slice>()) {
    can_cut = slice->starts[axis] == 0 && slice->steps[axis] == 1 && from[axis] == to[axis];
  } else if (node.As<Pad>() != nullptr) {
    axes[1] = kUncut;
    can_cut = from[axis] == to[axis] || (from[axis].constant() && to[axis].constant() &&
                                         node.As<Pad>()->before[axis].constant());
  } else if (const auto* gather = node.As<Gather>()) {
    if (axis == gather->axis) axes[0] = kUncut;
  } else if (const auto* concat = node.As<Concat>()) {
    can_cut = axis != concat->axis;
  } else if (const auto* reduce = node.As<Reduce>()) {
    can_cut = axis != reduce->axis;
  } else {
    can_cut = IsElementwise(node.op);
  }
  return can_cut ? std::optional(axes) : std::nullopt;
}

int64_t RowsPerStep(const Node& node, int axis) {
  // Winograd's tiles start at the origin, and each rounds according to all that it reads.
  if (node.As<Winograd>() == nullptr || axis == 0) return 1;
  return node.inputs[1]->shape()[0].offset() - TapsOf(node)[0].offset() + 1;
}

RowRange RowsRead(const Node& node, int axis, const RowRange& rows) {
  if (const auto* pad = node.As<Pad>()) {
    return {rows.first - pad->before[axis], rows.end - pad->before[axis]};
  }
  if (!Slides(node) || axis == 0) return rows;
  const Sliding& sliding = SlidingOf(node);
  const int side = axis - 1;
  const Dim reach = (TapsOf(node)[side] - 1) * sliding.dilations[side] + 1;
  return {rows.first * sliding.strides[side] - sliding.before[side],
          (rows.end - 1) * sliding.strides[side] - sliding.before[side] + reach};
}

Op OpForBand(const Node& node, int axis, const Band& result, const Band& operand) {
  Op restricted = node.op;
  const auto restrict = [&]<typename T>(T& op) {
    if constexpr (requires { op.sliding; }) {
      if (axis == 0) return;
      Dim& before = op.sliding.before[axis - 1];
      before = Max(before - result.start * op.sliding.strides[axis - 1], 0);
      op.sliding.extents[axis - 1] = result.count;
    } else if constexpr (requires { op.shape; }) {
      op.shape[axis] = result.count;
    } else if constexpr (std::is_same_v<T, Pad>) {
      op.before[axis] = Max(op.before[axis] - result.start, 0);
      op.after[axis] = result.count - operand.count - op.before[axis];
    }
  };
  std::visit(restrict, restricted);
  return restricted;
}

std::vector<Dim> StartsAt(const Value* value, int axis, const Dim& start) {
  std::vector<Dim> starts(value->rank(), 0);
  starts[axis] = start;
  return starts;
}

const Value* Cut(Builder& builder, const Value* value, int axis, const Band& band) {
  // A widening stays next to its product, which then reads the narrow elements.
  if (value->producer != nullptr && IsWidening(*value->producer)) {
    return builder.Emit(value->producer->op, {Cut(builder, value->operand(), axis, band)});
  }
  Shape shape = value->shape();
  shape[axis] = band.count;
  return builder.Emit(Slice{StartsAt(value, axis, band.start), Shape(value->rank(), 1), shape},
                      {value});
}

}  // namespace sylvite
