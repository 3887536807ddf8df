// Firmware that names the word in a spectrogram. See README.md.

#include "board.h"
#include "spotter.h"

enum { kFrames = 49, kBands = 10, kWords = 3, kOwnStackBytes = 256 };

static const char* const kNames[kWords] = {"silence\n", "up\n", "down\n"};

char stack[SPOTTER_STACK_BYTES + kOwnStackBytes] __attribute__((section(".stack")));

static char workspace[SPOTTER_WORKSPACE_BYTES(1)]
    __attribute__((aligned(SYLVITE_WORKSPACE_ALIGNMENT)));
static float spectrogram[kFrames][kBands];

// The board has no microphone, so this draws a whistle over a hiss. A slope of 0 is silence.
static void Listen(int slope) {
  for (int frame = 0; frame < kFrames; ++frame) {
    const int whistle = slope > 0 ? frame / 5 : kBands - 1 - frame / 5;
    for (int band = 0; band < kBands; ++band) {
      const float hiss = (float)((frame * frame * 7 + band * band * 3 + frame * band) % 11) / 27;
      spectrogram[frame][band] = hiss + (slope != 0 && band == whistle ? 1.0F : 0.0F);
    }
  }
}

static sylvite_status Spot(void) {
  float scores[kWords];
  const spotter_inputs inputs = {.spectrogram = spectrogram[0]};
  spotter_outputs outputs = {.scores = scores};
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  const sylvite_status status = spotter_run(&context, &inputs, &outputs);
  if (status != SYLVITE_OK) return status;
  int best = 0;
  for (int word = 1; word < kWords; ++word) best = scores[word] > scores[best] ? word : best;
  Print(kNames[best]);
  return status;
}

int Main(void) {
  for (int slope = 1; slope >= -1; --slope) {
    Listen(slope);
    const sylvite_status status = Spot();
    if (status != SYLVITE_OK) {
      Print(sylvite_status_name(status));
      return 1;
    }
  }
  return 0;
}
