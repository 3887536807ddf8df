#pragma once

// The optional thread pool. In a model's library these are NAME_pool_start and NAME_pool_stop.

#include "runtime/sylvite.h"

extern "C" {

// Starts `threads` - 1 workers and sets the context to use them. Returns 0, or an errno value and
// leaves the context as it was.
int SylvitePoolStart(sylvite_context* context, int threads);

// Ends the workers, if the context has any, and sets it to one thread.
void SylvitePoolStop(sylvite_context* context);
}
