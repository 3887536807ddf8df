#include "frontend/ops/shapes.h"
#include "frontend/ops/tensor/importers.h"
#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

// Counts a negative position from the end, and clamps it to low..high.
Dim Locate(const Dim& position, const Dim& extent, const Dim& low, const Dim& high) {
  // These are how models say "to the end", whatever the form of the extent.
  if (position.range().min >= kMaxDim) return high;
  if (position.range().max < -kMaxDim) return Min(low, high);
  return Min(Max(position + IsLess(position, 0) * extent, low), high);
}

std::vector<Dim> SplitSizes(NodeContext& node, const Dim& extent) {
  Builder& b = node.builder();
  const auto parts = static_cast<int64_t>(node.output_count());
  const std::optional<int64_t> declared = node.Find<int64_t>("num_outputs");
  if (declared && declared != parts) {
    throw UserError("num_outputs is {}, but the node has {} outputs", *declared, parts);
  }
  if (const Value* operand = node.ListOperand("split", 1)) {
    // Opset 1 gives this input the data's type.
    std::vector<Dim> sizes = ReadList(b, Convert(b, operand, DType::kI64), "split");
    if (std::ssize(sizes) != parts) {
      throw UserError("split has {} elements, but the node has {} outputs", sizes.size(), parts);
    }
    return sizes;
  }
  // Only with num_outputs may the last part be shorter.
  std::vector<Dim> sizes(parts, CeilDiv(extent, parts));
  if (declared) sizes.back() = extent - sizes.back() * (parts - 1);
  return sizes;
}

}  // namespace

Values ImportSlice(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const std::vector<Dim> given_starts = ReadList(b, node.ListOperand("starts", 1), "starts");
  auto read_matching = [&](const Value* operand, std::string_view name) {
    std::vector<Dim> list = ReadList(b, operand, name);
    if (list.size() != given_starts.size()) {
      throw UserError("{} has {} elements, but starts has {}", name, list.size(),
                      given_starts.size());
    }
    return list;
  };
  const Value* listed = node.ListOperand("axes", 3);
  const Axes axes = listed != nullptr
                        ? Axes(b, read_matching(listed, "axes"), x->rank())
                        : Axes::Leading(b, static_cast<int>(given_starts.size()), x->rank());
  const std::vector<Dim> starts = axes.Scatter(given_starts, 0);
  const std::vector<Dim> ends =
      axes.Scatter(read_matching(node.ListOperand("ends", 2), "ends"), kMaxDim);

  Slice slice = WholeOf(x);
  if (node.input(4) != nullptr)
    slice.steps = axes.Scatter(read_matching(node.input(4), "steps"), 1);
  for (int axis = 0; axis < x->rank(); ++axis) {
    if (axes.Contains(axis) == 0) continue;
    const Dim& extent = x->shape()[axis];
    const Dim stride = Max(slice.steps[axis], -slice.steps[axis]);
    b.RequireAtMost(1, stride, "a step is 0");
    const Dim backwards = Settle(b, IsLess(slice.steps[axis], 0), {0, 1});
    const Dim start = Locate(starts[axis], extent, 0, extent - backwards);
    const Dim end = Locate(ends[axis], extent, -backwards, extent - backwards);
    const Dim distance = Max(Choose(backwards, start - end, end - start), 0);
    slice.starts[axis] = SettleExtent(b, Max(start, 0), extent);
    // A whole axis keeps its extent's form, and so still matches its neighbours.
    const Dim count = CeilDiv(distance, stride);
    slice.shape[axis] = count == extent ? extent : SettleExtent(b, count, extent);
    // A step that is never taken may be huge.
    if (ProvablyAtMost(slice.shape[axis], 1)) slice.steps[axis] = 1;
  }
  return {b.Emit(slice, {x})};
}

Values ImportSplit(NodeContext& node) {
  Builder& b = node.builder();
  const Value* x = node.input(0);
  const int axis = NormalizeAxis(node.Find<int64_t>("axis").value_or(0), x->rank());
  const Dim& extent = x->shape()[axis];
  std::vector<Dim> sizes = SplitSizes(node, extent);
  const std::string mismatch =
      std::format("an extent of {} cannot be split into {}", ToString(extent), ToString(sizes));
  Dim total;
  for (Dim& size : sizes) {
    b.RequireAtMost(0, size, mismatch);
    total = total + size;
  }
  b.RequireEqual(total, extent, mismatch);

  Values parts;
  Dim start;
  for (const Dim& size : sizes) {
    const Dim count = SettleExtent(b, size, extent);
    parts.push_back(Narrow(b, x, axis, start, count));
    start = start + count;
  }
  return parts;
}

}  // namespace sylvite
