/* Gives a model an NV12 frame whose rows have padding, and then sizes that do not fit. */

#include <string.h>

#include "framed.h"

static char workspace[FRAMED_WORKSPACE_BYTES(1)] __attribute__((aligned(64)));
static uint8_t luma[60][100], chroma[30][96];
static float y[3][32][32];

static sylvite_status Call(framed_inputs inputs) {
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  framed_outputs outputs = {.y = y[0][0]};
  return framed_run(&context, &inputs, &outputs);
}

int main(void) {
  const framed_inputs white = {.x = luma[0],
                               .x_uv = chroma[0],
                               .x_height = 60,
                               .x_width = 90,
                               .x_pitch = 100,
                               .x_uv_height = 30,
                               .x_uv_pitch = 96};
  framed_inputs bad[5] = {white, white, white, white, white};
  for (int row = 0; row < 60; ++row) {
    memset(luma[row], 235, 90);
    memset(chroma[row / 2], 128, 90);
  }
  if (Call(white) != SYLVITE_OK) return 1;
  for (int i = 0; i < 3 * 32 * 32; ++i) {
    if (y[i / 1024][i / 32 % 32][i % 32] < 0.9999F) return 2;
  }

  bad[0].x_pitch = 89;
  bad[1].x_uv_pitch = 89;
  bad[2].x_uv_height = 29;
  bad[3].x_width = 0;
  bad[4].x_height = 59;
  for (int i = 0; i < 5; ++i) {
    if (Call(bad[i]) != SYLVITE_BAD_ARGUMENT) return 10 + i;
  }
  return 0;
}
