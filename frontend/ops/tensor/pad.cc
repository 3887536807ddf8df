#include "frontend/ops/indices.h"
#include "frontend/ops/layers.h"
#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "support/error.h"

namespace sylvite {
namespace {

// For a positive modulus. The result is never negative.
Formula Modulo(Formula x, Formula modulus) {
  const Formula remainder = x - x / modulus * modulus;
  return Select(remainder < 0, remainder + modulus, remainder);
}

// The element of an axis of `length` that stands at `position`, which may lie outside it.
Formula Source(const std::string& mode, Formula position, const Dim& length) {
  auto number = [&](const Dim& dim) { return DimAs(position.builder(), dim, DType::kI64); };
  if (mode == "edge") return Apply(Fn::kMin, {AtLeast(position, 0), number(length - 1)});
  if (mode == "wrap") return Modulo(position, number(length));
  const Formula period = number(Max(2 * length - 2, 1));
  const Formula phase = Modulo(position, period);
  return Apply(Fn::kMin, {phase, period - phase});
}

// Fills the padding from what negative amounts leave of the axis.
const Value* PadFromElements(Builder& b, const Value* x, int axis, const std::string& mode,
                             const Dim& before, const Dim& after, const Dim& extent) {
  const Dim skipped = Max(-before, 0);
  const Dim length = x->shape()[axis] - skipped - Max(-after, 0);
  b.RequireAtMost(Min(extent, 1), Max(length, 0),
                  std::format("axis {} has no elements to pad with", axis));
  const Formula position =
      Formula(b, b.Emit(Iota{extent}, {})) - DimAs(b, Max(before, 0), DType::kI64);
  const Formula source = Source(mode, position, length) + DimAs(b, skipped, DType::kI64);
  return Take(b, x, axis, source.To(DType::kI32).value());
}

}  // namespace

Values ImportPad(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const std::string mode = ReadOneOf(node, "mode", {"constant", "edge", "reflect", "wrap"});
  const Axes axes = node.input(3) != nullptr
                        ? Axes(b, ReadList(b, node.input(3), "axes"), x->rank())
                        : Axes::Leading(b, x->rank(), x->rank());
  const std::vector<Dim> pads =
      ReadList(b, node.ListOperand(node.opset() < 2 ? "paddings" : "pads", 1), "pads");
  const int count = axes.size();
  if (static_cast<int>(pads.size()) != 2 * count) {
    throw UserError("pads has {} elements, but needs {}", pads.size(), 2 * count);
  }
  const std::vector<Dim> before = axes.Scatter(Subshape(pads, 0, count), 0);
  const std::vector<Dim> after = axes.Scatter(Subshape(pads, count, 2 * count), 0);

  // Negative amounts crop.
  Pad pad;
  Slice crop{{}, Shape(x->rank(), 1), {}};
  for (int axis = 0; axis < x->rank(); ++axis) {
    const Dim extent = x->shape()[axis] + before[axis] + after[axis];
    b.RequireAtMost(0, extent, std::format("pads remove more than axis {} holds", axis));
    const bool is_padded = before[axis] != 0 || after[axis] != 0;
    pad.before.push_back(SettleExtent(b, Max(before[axis], 0)));
    pad.after.push_back(SettleExtent(b, Max(after[axis], 0)));
    crop.starts.push_back(SettleExtent(b, Max(-before[axis], 0)));
    crop.shape.push_back(is_padded ? SettleExtent(b, extent) : extent);
  }
  RequireFitsMemory(crop.shape);
  if (mode != "constant") {
    node.Ignore("value");
    for (int axis = x->rank() - 1; axis >= 0; --axis) {
      if (before[axis] == 0 && after[axis] == 0) continue;
      x = PadFromElements(b, x, axis, mode, before[axis], after[axis], crop.shape[axis]);
    }
    return {x};
  }
  const Value* filler = node.input(2) != nullptr
                            ? AsScalar(b, node.input(2), "constant_value")
                            : b.Scalar(x->dtype(), node.Find<float>("value").value_or(0));
  return {b.Emit(crop, {b.Emit(pad, {x, filler})})};
}

}  // namespace sylvite
