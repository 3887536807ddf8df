#pragma once

// What the tests of single passes share.

#include <functional>
#include <string>

#include "ir/graph.h"

namespace sylvite {

// As the text form spells a constant's elements, from -limit to limit.
std::string Elements(int count, int limit, const std::string& suffix = "");

// Gives the text of what `pass` makes. No result may move by more than `tolerance` of the largest.
std::string Rewritten(const std::function<Graph(const Graph&)>& pass, std::string_view text,
                      double tolerance = 0, int64_t run_time_extent = 9);

}  // namespace sylvite
