#pragma once

#include <cstdint>

namespace sylvite {

// What the default schedules give up speed for.
struct Thrift {
  bool small_code = false;
  int64_t scratch_bytes = INT64_MAX;  // An aim, which not every kernel can meet.
};

}  // namespace sylvite
