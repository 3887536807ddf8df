#pragma once

// `runner REQUEST REPLY` reads one file and writes the other. Words are little-endian int64_t, and
// a blob is a word that gives its size followed by that many bytes.
//
// Request: a RunnerRequest; a word for each of the model's dimensions; a blob for each input.
// Reply: the status; the workspace needed; blobs of the failed node and the message. Then, if the
// status is OK: for each output, blobs of its extents and its elements; a blob of the state, if the
// model has any; a blob of each measured call's cost; and a blob of a StepCost for each step.

#include <stdint.h>

namespace sylvite {

enum class Placement : int64_t { kBelowGuard, kAboveGuard, kPlain };

struct RunnerRequest {
  int64_t threads;
  Placement placement;
  int64_t nanoseconds;  // How long to time calls for, or negative for one untimed call.
  uint64_t seed;
  int64_t steps;  // How many the model marks, if it was compiled for a profile.
  // Whether costs are the first call's work, as QEMU's plugin counts it, and not nanoseconds.
  int64_t counts_work;
};

// The fourth argument of a `read` from a pipe, whose other end is the fifth. Linux ignores both,
// and the plugin first writes its count there. It fits the argument of a 32-bit system.
inline constexpr uint32_t kAsksForWork = 0x6b726f77;

// A microcontroller has no command line, and finds these in the folder that QEMU runs in. The
// plugin appends its count to the last whenever the runner comes to the function in the section
// `.mark`.
inline constexpr char kRequestFile[] = "request", kReplyFile[] = "reply", kWorkFile[] = "work";

// The totals over one call: the one in which this step took least.
struct StepCost {
  int64_t cost;
  int64_t launches;
  int64_t multiply_adds;
};

// The runner's exit status when the machine refuses it memory, threads or a file. It has said why.
inline constexpr int kRunnerLacksResources = 3;

}  // namespace sylvite
