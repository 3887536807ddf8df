#pragma once

// Elementwise work on one tensor, whose other operands are single numbers. If that tensor holds
// bytes, a table of 256 results says all that there is to know of the work.

#include <functional>
#include <optional>
#include <vector>

#include "ir/builder.h"
#include "ir/graph.h"

namespace sylvite {

struct ElementFunction {
  // The same work on another tensor.
  const Value* Apply(Builder& b, const Value* other) const;
  // Its result for each byte, in the order of their bits. The source must hold bytes.
  Tensor Table() const;

  const Value* source;
  std::vector<const Node*> nodes;  // In order. The last gives the result.
};

// Follows `result` back to the values that are not elementwise, or that `is_source` accepts. It
// gives nothing unless those are all one value.
std::optional<ElementFunction> TraceFunction(const Value* result,
                                             const std::function<bool(const Value*)>& is_source);

}  // namespace sylvite
