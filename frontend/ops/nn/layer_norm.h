#pragma once

#include "frontend/node_context.h"

namespace sylvite {

// With the mean kept in, the divisor is the root mean square.
enum class Mean : uint8_t { kRemoved, kKept };

struct Normalized {
  const Value *y, *mean, *inverse_deviation;
};

// Over the axes from `axis` on. The result has the scale's type, and `bias` may be null.
Normalized Normalize(NodeContext& node, const Value* x, int axis, Mean treatment,
                     const Value* scale, const Value* bias);

}  // namespace sylvite
