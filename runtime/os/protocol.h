#pragma once

// `runner REQUEST REPLY` reads one file and writes the other. Words are little-endian int64_t, and
// a blob is a word that gives its size followed by that many bytes.
//
// Request: a RunnerRequest; a word for each of the model's dimensions; a blob for each input.
// Reply: the status; the workspace needed; blobs of the failed node and the message. Then, if the
// status is OK: for each output, blobs of its extents and its elements; a blob of the state, if the
// model has any; and a blob of each timed call's nanoseconds.

#include <stdint.h>

namespace sylvite {

enum class Placement : int64_t { kBelowGuard, kAboveGuard, kPlain };

struct RunnerRequest {
  int64_t threads;
  Placement placement;
  int64_t nanoseconds;  // How long to time calls for, or negative for one untimed call.
  uint64_t seed;
};

// The runner's exit status when the machine refuses it memory, threads or a file. It has said why.
inline constexpr int kRunnerLacksResources = 3;

}  // namespace sylvite
