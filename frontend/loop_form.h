#pragma once

#include <vector>

#include "ir/dim.h"

namespace sylvite {

// A guess at how one tensor changes from trip to trip of a loop.
struct CarriedForm {
  // It is `initial + trip * step`, unless it is free.
  struct Extent {
    Dim step = 0;
    int steps_tried = 0;
    bool is_free = false;
  };

  bool changes = false;  // If not, it need not be carried.
  std::vector<Extent> extents;
};

// For each part of each carried value, in order.
using LoopForm = std::vector<CarriedForm>;

}  // namespace sylvite
