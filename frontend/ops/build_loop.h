#pragma once

#include <functional>

#include "frontend/loop_form.h"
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
// `max_trips` lies in 0..kMaxDim, and kMaxDim is no limit. `form` is where the search starts, and
// is left as it ends: a loop within another is built many times, and need search only once.
LoopResults BuildLoop(Builder& b, const Dim& max_trips, const Value* go_on,
                      const OnnxValues& initial, const LoopBody& body, LoopForm* form = nullptr);

// The part of `x` at `index` along `axis`, without that axis.
const Value* ElementAt(Builder& b, const Value* x, int axis, const Dim& index);
// `x` with its first axis in reverse.
const Value* Reversed(Builder& b, const Value* x);

}  // namespace sylvite
