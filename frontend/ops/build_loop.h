#pragma once

#include <functional>

#include "frontend/onnx_value.h"
#include "ir/builder.h"

namespace sylvite {

// What one trip of a loop gives.
struct TripResults {
  const Value* go_on = nullptr;  // One bool. Null is true.
  OnnxValues carried;
  Values scanned;  // One element for each scan output. Its shape must be the same on every trip.
};

// Emits one trip through the builder that it is given. It is called several times, to find out how
// the carried shapes change, and only the last call's nodes are kept: so it must keep no value.
using LoopBody = std::function<TripResults(Builder&, const Dim& trip, const OnnxValues& carried)>;

struct LoopResults {
  OnnxValues carried;
  Values scanned;  // The elements, stacked along a new first axis.
  Dim trips;
};

// Makes trips while `go_on`, one bool or null for true, holds and fewer than `max_trips` are made.
// `max_trips` lies in 0..kMaxDim, and kMaxDim is no limit.
LoopResults BuildLoop(Builder& b, const Dim& max_trips, const Value* go_on,
                      const OnnxValues& initial, const LoopBody& body);

}  // namespace sylvite
