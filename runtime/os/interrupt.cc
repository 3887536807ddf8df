// NAME_run_interruptibly, for a caller such as Python, whose own handler of Ctrl-C only takes a
// note and so cannot end a call.

#include <signal.h>  // NOLINT(modernize-deprecated-headers): the runtime has no C++ library.

#include "runtime/sylvite.h"

namespace {

// Bionic lays this struct out differently, in fewer bytes, so no code here looks inside it.
struct sigaction callers_action;
sylvite_context* volatile running;

void StopAndPassOn(int number) {
  running->stop = 1;
  sigaction(number, &callers_action, nullptr);
  raise(number);
}

}  // namespace

extern "C" {

// The compiler renames this to NAME_run.
sylvite_status SylviteModelRun(sylvite_context* context, const void* inputs, void* outputs);

sylvite_status SylviteRunInterruptibly(sylvite_context* context, const void* inputs,
                                       void* outputs) {
  if (context == nullptr || context->size < sizeof(sylvite_context)) return SYLVITE_BAD_ARGUMENT;
  context->stop = 0;
  running = context;
  sigaction(SIGINT, nullptr, &callers_action);
  signal(SIGINT, StopAndPassOn);
  const sylvite_status status = SylviteModelRun(context, inputs, outputs);
  sigaction(SIGINT, &callers_action, nullptr);
  context->stop = 0;
  return status;
}
}
