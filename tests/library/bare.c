/* Calls two models with no libc at all. It exits with 0, or with the line that failed. */

#include "bare_start.h"
#include "dense.h"
#include "lookup.h"

enum { kRows = 3, kDepth = 5, kColumns = 37 };

static char workspace[DENSE_WORKSPACE_BYTES(2) + 4096] __attribute__((aligned(64)));
static float x[kRows][kDepth], y[kRows][kColumns];

static void RunBackwards(void* pool, sylvite_task task, void* closure, int32_t count) {
  (void)pool;
  while (count > 0) task(closure, --count);
}

/* y = (x * x) W, where W[k][j] = k - j. */
static int TestDense(void) {
  sylvite_context context = sylvite_make_context(workspace, DENSE_WORKSPACE_BYTES(2));
  dense_inputs inputs = {.x = &x[0][0], .rows = 9};
  dense_outputs outputs = {.y = &y[0][0]};
  context.parallel_for = RunBackwards;
  context.threads = 2;
  for (int i = 0; i < kRows; ++i) {
    for (int k = 0; k < kDepth; ++k) x[i][k] = (float)(i + k);
  }

  EXPECT(dense_workspace_bytes(&inputs, 2) == 0);
  EXPECT(dense_run(&context, &inputs, &outputs) == SYLVITE_BAD_ARGUMENT);
  for (inputs.rows = 1; inputs.rows <= 8; ++inputs.rows) {
    EXPECT(dense_workspace_bytes(&inputs, 2) <= DENSE_WORKSPACE_BYTES(2));
  }
  inputs.rows = kRows;
  EXPECT(dense_run(&context, &inputs, 0) == SYLVITE_BAD_ARGUMENT);
  EXPECT(dense_run(&context, &inputs, &outputs) == SYLVITE_OK);
  for (int i = 0; i < kRows; ++i) {
    for (int j = 0; j < kColumns; ++j) {
      int sum = 0;
      for (int k = 0; k < kDepth; ++k) sum += (i + k) * (i + k) * (k - j);
      EXPECT(y[i][j] == (float)sum);
    }
  }
  return 0;
}

/* values = {10, 20, 30}[indices], for indices below 3. */
static int TestLookup(void) {
  int64_t indices[2] = {2, 3};
  int32_t values[2];
  static lookup_outputs outputs;
  const lookup_inputs inputs = {.indices = indices, .count = 2};
  const size_t needed = lookup_workspace_bytes(&inputs, 1);
  sylvite_context context = sylvite_make_context(workspace, needed - 1);

  EXPECT(needed > 0 && needed <= sizeof(workspace));
  EXPECT(lookup_run(&context, &inputs, &outputs) == SYLVITE_WORKSPACE_TOO_SMALL);
  EXPECT(context.workspace_needed == needed);
  context.workspace_bytes = needed;
  EXPECT(lookup_run(&context, &inputs, &outputs) == SYLVITE_BAD_INDEX);
  EXPECT(context.failed_node[0] == 'G');

  indices[1] = 0;
  EXPECT(lookup_model.run(&context, &inputs, &outputs) == SYLVITE_OK);
  EXPECT(outputs.values.rank == 1 && outputs.values.dims[0] == 2);
  EXPECT(((int32_t*)outputs.values.data)[0] == 30);

  outputs.values.data = values;
  outputs.values.capacity = sizeof(values) - 1;
  EXPECT(lookup_run(&context, &inputs, &outputs) == SYLVITE_OVER_BOUND);
  outputs.values.capacity = outputs.values.bytes;
  EXPECT(lookup_run(&context, &inputs, &outputs) == SYLVITE_OK);
  EXPECT(values[0] == 30 && values[1] == 10);
  return 0;
}

int RunTests(void) {
  int line = TestDense();
  if (line != 0) return line;
  const int dense_depth = DeepestCall();
  EXPECT(dense_depth <= DENSE_STACK_BYTES);

  line = TestLookup();
  if (line != 0) return line;
  EXPECT(DeepestCall() == dense_depth || DeepestCall() <= LOOKUP_STACK_BYTES);
  return 0;
}
