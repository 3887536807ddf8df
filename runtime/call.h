#pragma once

// What a model's generated entry code calls. Like that code, it is compiled for every CPU of the
// architecture. Integers are all 64 bits wide, so that no ABI has to extend them.

#include "runtime/cpu.h"
#include "runtime/sylvite.h"

extern "C" {

// Generated code, which takes arguments that have passed the checks in arguments.h.
using SylviteBody = sylvite_status (*)(sylvite_context* context, const void* inputs, void* outputs);

// See Call in ir/ops.h.
using SylviteKernel = void (*)(void* const* buffers, const int64_t* arguments, void* scratch,
                               int32_t task, int32_t tasks);

// A model's code for one target.
struct SylviteVariant {
  const char* target;
  SylviteBody prepare;
  SylviteBody run;
  sylvite::CpuNeeds needs;
};

// The first variant that this CPU runs. The last has no target and needs nothing. Each library has
// its own copy of this, which remembers the answer.
const SylviteVariant* SylviteBestVariant(const SylviteVariant* variants);

// NAME_run: checks the arguments, and runs `body` in IEEE mode. Null stands for a bad CPU.
sylvite_status SylviteRun(sylvite_context* context, const void* inputs, void* outputs,
                          const sylvite_model* model, SylviteBody body);

// NAME_workspace_bytes: what `prepare` reserves, or 0 if it refuses the inputs.
size_t SylviteMeasure(const void* inputs, int64_t threads, const sylvite_model* model,
                      SylviteBody prepare);

sylvite_status SylviteFail(sylvite_context* context, int64_t status, const char* node,
                           const char* message);

// Fails unless the workspace holds the tensors and, above them, scratch for each thread. Either
// way, that is the context's `workspace_needed`.
sylvite_status SylviteReserve(sylvite_context* context, int64_t tensor_bytes, int64_t scratch_bytes,
                              const char* node);

// Leaves `tensor->data` pointing at room for `bytes`: the caller's, or else `view`.
sylvite_status SylvitePlaceOutput(sylvite_context* context, sylvite_tensor* tensor, void* view,
                                  int64_t bytes, const char* name);

// Fails if the caller has set `stop`.
sylvite_status SylviteGoOn(sylvite_context* context);

// Runs as many tasks as there are threads and uses for. Their scratch lies end to end. A task may
// call the kernel several times, for a piece of the work each. It ends with SylviteGoOn.
sylvite_status SylviteLaunch(sylvite_context* context, SylviteKernel kernel, void* const* buffers,
                             const int64_t* arguments, char* scratch, int64_t scratch_bytes,
                             int64_t useful_tasks);

// A Routine, with a step's number and its multiply-adds as arguments. Only the runner can link it.
void SylviteMark(void* const* buffers, const int64_t* arguments);
}
