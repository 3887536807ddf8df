// Feeds a signal to the detector frame by frame. The model's state lives in one struct of ours.
// README.md shows how to build this without Bazel.

#include <stdio.h>

#include "streaming.h"

enum { kFrames = 10, kFrameLength = 160 };

// A click, and later a tone.
static const float kAmplitudes[kFrames] = {0, 0.5f, 0, 0, 1, 1, 0, 0, 0, 0};

// The frame's length is bounded, so the workspace can be static: this program has no heap.
static char workspace[STREAMING_WORKSPACE_BYTES(1)]
    __attribute__((aligned(SYLVITE_WORKSPACE_ALIGNMENT)));

int main(void) {
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  streaming_state state = {0};  // One for each stream. Zeros start it anew.
  float frame[kFrameLength];
  uint8_t active = 0;
  const streaming_inputs inputs = {.frame = frame, .length = kFrameLength, .state = &state};
  streaming_outputs outputs = {.active = &active};

  for (int i = 0; i < kFrames; ++i) {
    for (int j = 0; j < kFrameLength; ++j) frame[j] = j % 2 ? kAmplitudes[i] : -kAmplitudes[i];
    const sylvite_status status = streaming_run(&context, &inputs, &outputs);
    if (status != SYLVITE_OK) {
      fprintf(stderr, "%s: %s %s\n", sylvite_status_name(status), context.failed_node,
              context.message);
      return 1;
    }
    printf("frame %d: level %.3f, %s\n", i, state.level, active ? "active" : "quiet");
  }
  return 0;
}
