/* Calls two models with no libc at all. It exits with 0, or with the line that failed. */

#include "dense.h"
#include "lookup.h"

#define EXPECT(condition) \
  if (!(condition)) return __LINE__

enum { kRows = 3, kDepth = 5, kColumns = 37, kStackWords = 1 << 14 };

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

/* _start moves to this stack, which is all zeros, so that we can see how deep the calls went. */
uint64_t stack[kStackWords] __attribute__((aligned(16)));
uint64_t* const stack_top = stack + kStackWords;

static int DeepestCall(void) {
  enum { kOwnFrames = 512 };
  int unused = 0;
  while (((volatile uint64_t*)stack)[unused] == 0) ++unused;
  return 8 * (kStackWords - unused) - kOwnFrames;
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

/* clang-format off */
__asm__(".text\n.globl _start\n_start:\n"
#if defined(__x86_64__)
        "mov stack_top(%rip), %rsp; call RunTests; mov %eax, %edi; mov $60, %eax; syscall"
#elif defined(__aarch64__)
        "adrp x0, stack_top; ldr x0, [x0, :lo12:stack_top]; mov sp, x0; bl RunTests; mov x8, 93; svc 0"
#else
        ".option push; .option norelax; lla gp, __global_pointer$; .option pop;"
        "ld sp, stack_top; call RunTests; li a7, 93; ecall"
#endif
);
/* clang-format on */
