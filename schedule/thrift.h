#pragma once

#include <cstdint>

namespace sylvite {

// What the default schedules give up speed for.
struct Thrift {
  bool small_code = false;
  int64_t scratch_bytes = INT64_MAX;  // An aim, which not every kernel can meet.
  bool has_one_thread = false;
  // Whether a kernel that can write over its operand as it goes gives up threads for that.
  bool overlaps = false;
  int panel_width = 0;  // Unless 0, that of the packed weights which a product should share.
};

}  // namespace sylvite
