/* Runs any bounded model called `painted` with just the workspace and the stack that its header
 * states, each painted and next to a page that cannot be touched. It prints the target, a hash of
 * the outputs, and then how much was used and was stated: of the workspace, and of the stack. */

#define _DEFAULT_SOURCE /* NOLINT: glibc's name. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "painted.h"

/* Calls `run` with the stack pointer at `top`. */
sylvite_status CallOnStack(sylvite_context* context, const void* inputs, void* outputs,
                           sylvite_status (*run)(sylvite_context*, const void*, void*), void* top);

/* clang-format off */
__asm__(".text\n.type CallOnStack, %function\nCallOnStack:\n"
#if defined(__x86_64__)
        "push %rbp; mov %rsp, %rbp; mov %r8, %rsp; call *%rcx; leave; ret"
#elif defined(__aarch64__)
        "stp x29, x30, [sp, -16]!; mov x29, sp; mov sp, x4; blr x3;"
        "mov sp, x29; ldp x29, x30, [sp], 16; ret"
#elif defined(__arm__)
        "push {r4, lr}; mov r4, sp; ldr ip, [sp, #8]; mov sp, ip; blx r3; mov sp, r4; pop {r4, pc}"
#else
        "addi sp, sp, -16; sd ra, 8(sp); sd s0, 0(sp); mv s0, sp; mv sp, a4; jalr a3;"
        "mv sp, s0; ld ra, 8(sp); ld s0, 0(sp); addi sp, sp, 16; ret"
#endif
);
/* clang-format on */

enum { kPage = 1 << 16, kParallelForStack = 64 };

static painted_inputs inputs;
static painted_outputs outputs;

/* Memory that touches a forbidden page at its end, or else at its start. */
static unsigned char* Painted(size_t bytes, int paint, int guard_end) {
  const size_t room = (bytes + kPage - 1) / kPage * kPage;
  unsigned char* pages = mmap(0, kPage + room + kPage, PROT_NONE, MAP_PRIVATE | MAP_ANON, -1, 0);
  if (pages == MAP_FAILED || mprotect(pages + kPage, room, PROT_READ | PROT_WRITE) != 0) abort();
  return memset(pages + kPage + (guard_end ? room - bytes : 0), paint, bytes);
}

static size_t BytesOf(const sylvite_port* port) {
  size_t bytes = port->element_bits / 8;
  for (int axis = 0; axis < port->rank; ++axis) {
    const int64_t extent = port->extents[axis];
    bytes *= extent >= 0 ? extent : painted_model.dimensions[-1 - extent]->max;
  }
  return bytes;
}

static void* Field(void* fields, size_t offset) { return (char*)fields + offset; }

/* Each dimension is at its bound. Floats vary, and the rest is 0: a valid index. */
static void MakeArguments(void) {
  for (size_t i = 0; i < painted_model.dimension_count; ++i) {
    const sylvite_dimension* dimension = painted_model.dimensions[i];
    *(int64_t*)Field(&inputs, dimension->offset) = dimension->max;
  }
  for (size_t i = 0; i < painted_model.input_count; ++i) {
    const sylvite_port* port = painted_model.inputs[i];
    float* data = (float*)Painted(BytesOf(port), 0, 1);
    for (size_t k = 0; port->type == SYLVITE_FLOAT32 && k < BytesOf(port) / sizeof(float); ++k) {
      data[k] = (float)(k * 7919 % 1009) / 1009;
    }
    *(float**)Field(&inputs, port->offset) = data;
  }
}

/* Those of unknown shape are taken as views. */
static void MakeOutputs(int paint) {
  memset(&outputs, 0, sizeof(outputs));
  for (size_t i = 0; i < painted_model.output_count; ++i) {
    const sylvite_port* port = painted_model.outputs[i];
    if (port->field == SYLVITE_FIELD_TENSOR) continue;
    *(unsigned char**)Field(&outputs, port->offset) = Painted(BytesOf(port), paint, 1);
  }
}

static unsigned HashOutputs(void) {
  unsigned hash = 0;
  for (size_t i = 0; i < painted_model.output_count; ++i) {
    const sylvite_port* port = painted_model.outputs[i];
    void* field = Field(&outputs, port->offset);
    const size_t bytes =
        port->field == SYLVITE_FIELD_TENSOR ? ((sylvite_tensor*)field)->bytes : BytesOf(port);
    for (size_t k = 0; k < bytes; ++k) hash = hash * 31 + (*(unsigned char**)field)[k];
  }
  return hash;
}

static void RunInTurn(void* pool, sylvite_task task, void* closure, int32_t count) {
  (void)pool;
  while (count > 0) task(closure, --count);
}

typedef struct {
  unsigned hash;
  size_t workspace, stack;
} Use;

static Use Call(int threads, int paint) {
  const size_t stack_bytes = PAINTED_STACK_BYTES + (threads > 1 ? kParallelForStack : 0);
  unsigned char* stack = Painted(stack_bytes, paint, 0);
  Use use = {0, PAINTED_WORKSPACE_BYTES(threads), stack_bytes};
  unsigned char* workspace = Painted(use.workspace, paint, 1);
  sylvite_context context = sylvite_make_context(workspace, use.workspace);
  context.parallel_for = RunInTurn;
  context.threads = threads;
  MakeOutputs(paint);
  const sylvite_status status =
      CallOnStack(&context, &inputs, &outputs, painted_model.run, stack + stack_bytes);
  if (status != SYLVITE_OK) exit(status);

  use.hash = HashOutputs();
  while (use.workspace > 0 && workspace[use.workspace - 1] == paint) --use.workspace;
  while (use.stack > 0 && stack[stack_bytes - use.stack] == paint) --use.stack;
  return use;
}

int main(void) {
  MakeArguments();
  /* This comes first, since the first call into the library is the one that asks about the CPU. */
  const Use use = Call(1, 0xa5);
  if (painted_workspace_bytes(&inputs, 3) > PAINTED_WORKSPACE_BYTES(3)) return 10;
  /* No result may depend on what the memory held. */
  if (Call(3, 0xff).hash != use.hash) return 11;
  printf("%s %u %zu %zu %zu %d\n", painted_target(), use.hash, use.workspace,
         PAINTED_WORKSPACE_BYTES(1), use.stack, PAINTED_STACK_BYTES);
  return 0;
}
