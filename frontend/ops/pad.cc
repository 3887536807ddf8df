#include "frontend/ops/importers.h"
#include "frontend/ops/shapes.h"
#include "ir/error.h"
#include "ir/quote.h"

namespace sylvite {

Values ImportPad(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  if (const auto mode = node.Get<std::string>("mode"); mode != "constant") {
    throw UserError("mode {} is not supported yet", Quote(mode));
  }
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
  const Value* filler = node.input(2) != nullptr
                            ? AsScalar(b, node.input(2), "constant_value")
                            : b.Scalar(x->dtype(), node.Find<float>("value").value_or(0));
  return {b.Emit(crop, {b.Emit(pad, {x, filler})})};
}

}  // namespace sylvite
