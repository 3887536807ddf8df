#pragma once

#include <string>
#include <string_view>

#include "ir/graph.h"

namespace sylvite {

struct PrintOptions {
  bool origins = true;
  // If false, a constant of more than a few elements shows only its type, and cannot be parsed.
  bool large_constants = true;
};

// The text form. Values are numbered in order, so equal graphs give equal text.
std::string Print(const Graph& graph, const PrintOptions& options = {});

// Reads what Print writes, to the bit. Throws UserError with the line at fault.
Graph Parse(std::string_view text);

}  // namespace sylvite
