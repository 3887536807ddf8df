#pragma once

// What convolution and pooling share.

#include <optional>
#include <string>
#include <vector>

#include "frontend/node_context.h"

namespace sylvite {

// Between ONNX's [batch, channels, spatial...] and the IR's [batch, spatial..., channels].
const Value* ToChannelsLast(Builder& b, const Value* x);
const Value* ToChannelsFirst(Builder& b, const Value* x);

Shape SpatialShape(const Value* channels_first);

// An attribute of `count` numbers from `least` up. Where it is absent, each is `least`.
Ints ReadBoundedInts(NodeContext& node, const std::string& name, size_t count, int64_t least);
// NOTSET, SAME_UPPER, SAME_LOWER or VALID. With any but the first, no pad is other than 0.
std::string ReadAutoPad(NodeContext& node);

// The attribute kernel_shape, for `axes` spatial axes.
std::optional<Shape> ReadKernelShape(NodeContext& node, size_t axes);

struct WindowPlacement {
  Sliding sliding;
  std::vector<Dim> after;  // The declared padding, which ceil_mode may overrun.
  std::vector<Dim> reach;  // How far the last window ends from where the padding starts.
};

// Reads strides, dilations, pads, auto_pad and ceil_mode, for a window over input 0.
WindowPlacement PlaceWindow(NodeContext& node, const Shape& taps);

// These two take and give [batch, channels, spatial...].
const Value* Pool(Builder& b, const Value* x, const Window& window);
const Value* PoolGlobally(Builder& b, const Value* x, Fn combine);

}  // namespace sylvite
