/* Uses both models' pools in one program, and lends one model's to the other. */

#include "dense.h"
#include "lookup.h"

static char workspace[DENSE_WORKSPACE_BYTES(3) + 1] __attribute__((aligned(64)));

int main(void) {
  const float x[5] = {0, 0, 0, 0, 2};
  float y[37];
  const dense_inputs inputs = {.x = x, .rows = 1};
  dense_outputs outputs = {.y = y};
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));

  if (dense_pool_start(&context, 2) != 0) return 1;
  dense_pool_stop(&context);
  if (lookup_pool_start(&context, 3) != 0) return 2;
  if (dense_model.run(&context, &inputs, &outputs) != SYLVITE_OK) return 3;
  lookup_pool_stop(&context);
  return y[1] == 4 * (4 - 1) ? 0 : 4;
}
