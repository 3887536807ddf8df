#pragma once

#include "ir/graph.h"

namespace sylvite {

// Has views, Concat, Pad, Gather and max pooling move the bytes of quantised tensors, and not their
// floats. So dequantising comes after such work, and quantising before it. Quantised weights that a
// convolution rearranges are rearranged now.
Graph KeepBytes(const Graph& graph);

}  // namespace sylvite
