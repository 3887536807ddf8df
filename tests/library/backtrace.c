/* Has a kernel read a page that is not there, and unwinds from the fault to the model's caller. */

#define _DEFAULT_SOURCE /* NOLINT */

#include <execinfo.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "framed.h"

static char workspace[FRAMED_WORKSPACE_BYTES(1)] __attribute__((aligned(64)));
static float y[3 * 32 * 32];
static void* volatile after_the_call;

static void OnFault(int number) {
  void* frames[32];
  for (int i = backtrace(frames, 32); i-- > 0;) {
    /* Thumb code's addresses may have their lowest bit set. */
    if (((uintptr_t)frames[i] | 1) == ((uintptr_t)after_the_call | 1)) _exit(0);
  }
  _exit(number);
}

static __attribute__((noinline)) int Call(const uint8_t* page) {
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  const framed_inputs inputs = {page, page, 2, 2, 2, 1, 2};
  framed_outputs outputs = {.y = y};
  after_the_call = __builtin_return_address(0);
  return framed_run(&context, &inputs, &outputs);
}

int main(void) {
  signal(SIGSEGV, OnFault);
  return 100 + Call(mmap(0, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}
