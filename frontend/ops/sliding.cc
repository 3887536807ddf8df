#include "frontend/ops/sliding.h"

#include <algorithm>
#include <numeric>

#include "frontend/ops/shapes.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

// Rotates the axes after the batch so that `first` leads them.
const Value* RotateAxes(Builder& b, const Value* x, int first) {
  Ints order(x->rank());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.begin() + first, order.end());
  return b.Emit(Transpose{order}, {x});
}

}  // namespace

const Value* ToChannelsLast(Builder& b, const Value* x) { return RotateAxes(b, x, 2); }

const Value* ToChannelsFirst(Builder& b, const Value* x) { return RotateAxes(b, x, x->rank() - 1); }

Shape SpatialShape(const Value* channels_first) {
  RequireRank(channels_first, 3, "the input");
  return Subshape(channels_first->shape(), 2, channels_first->rank());
}

Ints ReadBoundedInts(NodeContext& node, const std::string& name, size_t count, int64_t least) {
  Ints values = node.Find<Ints>(name).value_or(Ints(count, least));
  if (values.size() != count) {
    throw UserError("{} has {} elements, but an input of shape {} needs {}", name, values.size(),
                    ToString(node.input(0)->shape()), count);
  }
  for (int64_t value : values) {
    if (value < least || value > kMaxDim) {
      throw UserError("{} holds {}, which is outside {}..{}", name, value, least, kMaxDim);
    }
  }
  return values;
}

std::string ReadAutoPad(NodeContext& node) {
  std::string mode = node.Find<std::string>("auto_pad").value_or("");
  if (mode.empty() || mode == "NOTSET") return "NOTSET";
  if (mode != "SAME_UPPER" && mode != "SAME_LOWER" && mode != "VALID") {
    throw UserError("auto_pad is {}, but must be NOTSET, SAME_UPPER, SAME_LOWER or VALID",
                    Quote(mode));
  }
  const Ints pads = node.Find<Ints>("pads").value_or(Ints());
  if (pads != Ints(pads.size(), 0))
    throw UserError("pads cannot be combined with auto_pad {}", mode);
  return mode;
}

std::optional<Shape> ReadKernelShape(NodeContext& node, size_t axes) {
  if (!node.Find<Ints>("kernel_shape")) return std::nullopt;
  Shape taps = ToShape(ReadBoundedInts(node, "kernel_shape", axes, 1));
  RequireFitsMemory(taps);
  return taps;
}

WindowPlacement PlaceWindow(NodeContext& node, const Shape& taps) {
  Builder& b = node.builder();
  const Shape input = SpatialShape(node.input(0));
  const size_t axes = input.size();
  const Ints pads = ReadBoundedInts(node, "pads", 2 * axes, 0);
  const std::string auto_pad = ReadAutoPad(node);
  const bool is_explicit = auto_pad == "NOTSET";
  const bool is_same = auto_pad.starts_with("SAME");
  // With auto_pad, the standard's formulas for the two modes give the same extents.
  const bool rounds_up = node.Flag("ceil_mode") && is_explicit;

  WindowPlacement placement;
  Sliding& sliding = placement.sliding;
  sliding.strides = ReadBoundedInts(node, "strides", axes, 1);
  sliding.dilations = ReadBoundedInts(node, "dilations", axes, 1);
  for (size_t i = 0; i < axes; ++i) {
    const int64_t stride = sliding.strides[i];
    const Dim window = (taps[i] - 1) * sliding.dilations[i] + 1;
    RequireFitsMemory({window});
    Dim before = pads[i], after = pads[axes + i], extent;
    if (is_same) {
      extent = CeilDiv(input[i], stride);
      const Dim total = Max((extent - 1) * stride + window - input[i], 0);
      before = auto_pad == "SAME_UPPER" ? FloorDiv(total, 2) : CeilDiv(total, 2);
      after = total - before;
    } else {
      const Dim room = input[i] + before + after + (rounds_up ? stride - 1 : 0);
      b.RequireAtMost(window, room,
                      std::format("a window of {} does not fit axis {} of the padded input, of {}",
                                  ToString(window), i + 2, ToString(input[i] + before + after)));
      extent = FloorDiv(room - window, stride) + 1;
      // A window that would start beyond the input is dropped.
      if (rounds_up) extent = Min(extent, CeilDiv(input[i] + before, stride));
    }
    sliding.before.push_back(before);
    sliding.extents.push_back(extent);
    placement.after.push_back(after);
    placement.reach.push_back((extent - 1) * stride + window);
  }
  RequireFitsMemory(sliding.extents);
  return placement;
}

const Value* Pool(Builder& b, const Value* x, const Window& window) {
  return ToChannelsFirst(b, b.Emit(window, {ToChannelsLast(b, x)}));
}

const Value* PoolGlobally(Builder& b, const Value* x, Fn combine) {
  RequireRank(x, 2, "the input");
  if (x->rank() == 2) return x;
  const size_t axes = x->rank() - 2;
  const Sliding once{Ints(axes, 1), Ints(axes, 1), Shape(axes, 0), Shape(axes, 1)};
  return Pool(b, x, Window{combine, SpatialShape(x), once});
}

}  // namespace sylvite
