#pragma once

// What Conv, Winograd and Window nodes have in common.

#include "ir/graph.h"

namespace sylvite {

const Sliding& SlidingOf(const Node& node);

// The window's extent on each spatial axis.
Shape TapsOf(const Node& node);

// Whether the node is a Conv whose output channels each read one input channel of their own.
bool IsDepthwise(const Node& node);

// Whether it is a Conv of floats that ChooseConvolutions has given one of those two forms.
bool HasNarrowGroups(const Node& node);
bool HasFewOutputs(const Node& node);

// How far the last tap reaches beyond the end of `input` on a spatial axis. It may be negative.
Dim Overhang(const Sliding& sliding, const Shape& taps, const Shape& input, size_t axis);

// The Pad after which every tap lies inside `input`. It is taken out of `sliding`.
Pad TakePadding(Sliding& sliding, const Shape& taps, const Shape& input);

}  // namespace sylvite
