#include "runtime/call.h"

#include "runtime/arguments.h"
#include "runtime/float_mode.h"

namespace sylvite {
namespace {

// Fields after this one must be read only if the context's size covers them.
constexpr size_t kFirstContextBytes = offsetof(sylvite_context, workspace_needed) + sizeof(size_t);
constexpr size_t kContextBytesWithStop = offsetof(sylvite_context, stop) + sizeof(int32_t);

// A seed's high half counts the calls. So the streams of small seeds never meet, and nodes with a
// seed of their own can follow the count alone.
constexpr uint64_t kSeedStep = uint64_t{1} << 32;

#ifdef __linux__
// Cores differ in speed, so a task's share is cut into pieces, which the others may take over.
constexpr int32_t kMostPieces = 8;
constexpr int32_t kMostSharers = 16;

struct Launch {
  SylviteKernel kernel;
  void* const* buffers;
  const int64_t* arguments;
  char* scratch;
  int64_t scratch_bytes;
  int32_t tasks;
  int32_t pieces;
  int32_t taken[kMostSharers];
};

void RunTask(void* closure, int32_t task) {
  Launch& launch = *static_cast<Launch*>(closure);
  const IeeeMode mode;
  char* scratch = launch.scratch + task * launch.scratch_bytes;
  const int32_t tasks = launch.tasks, pieces = launch.pieces;
  if (pieces == 1) return launch.kernel(launch.buffers, launch.arguments, scratch, task, tasks);
  for (int32_t i = 0; i < tasks;) {
    const int32_t owner = (task + i) % tasks;
    const int32_t piece = __atomic_fetch_add(&launch.taken[owner], 1, __ATOMIC_RELAXED);
    if (piece < pieces) {
      launch.kernel(launch.buffers, launch.arguments, scratch, owner * pieces + piece,
                    tasks * pieces);
    } else {
      ++i;
    }
  }
}

#endif

void NeverCalled(void*, sylvite_task, void*, int32_t) {}

}  // namespace
}  // namespace sylvite

using sylvite::Fail;

const SylviteVariant* SylviteBestVariant(const SylviteVariant* variants) {
#ifdef __linux__  // A microcontroller's library has one target, and nothing that it could write to.
  // Under a hypervisor, asking costs as much as a small model's whole call.
  static const SylviteVariant* chosen = nullptr;
  if (const SylviteVariant* known = __atomic_load_n(&chosen, __ATOMIC_RELAXED)) return known;
  // A CPU that cannot be asked is taken to have just what the least demanding target needs.
  uint32_t least = 0;
  for (const SylviteVariant* each = variants; each->target != nullptr; ++each)
    least = each->needs.words[sylvite::kHwcap];
  while (!sylvite::CpuMeets(variants->needs, least)) ++variants;
  __atomic_store_n(&chosen, variants, __ATOMIC_RELAXED);
#endif
  return variants;
}

sylvite_status SylviteRun(sylvite_context* context, const void* inputs, void* outputs,
                          const sylvite_model* model, SylviteBody body) {
  if (context == nullptr || context->size < sylvite::kFirstContextBytes) {
    return SYLVITE_BAD_ARGUMENT;
  }
  context->failed_node = "";
  context->message = "";
  context->workspace_needed = 0;
  if (body == nullptr) {
    return Fail(*context, SYLVITE_BAD_CPU, "",
                "this CPU lacks features that the model was compiled for");
  }
  if (inputs == nullptr || outputs == nullptr) {
    return Fail(*context, SYLVITE_BAD_ARGUMENT, "", "the inputs or the outputs are null");
  }
  if (auto status = sylvite::CheckDimensions(*context, *model, inputs)) return status;
  if (auto status = sylvite::CheckBuffers(*context, *model, inputs, outputs)) return status;
  const sylvite::IeeeMode mode;
  const sylvite_status status = body(context, inputs, outputs);
  if (status == SYLVITE_OK) context->seed += sylvite::kSeedStep;
  return status;
}

size_t SylviteMeasure(const void* inputs, int64_t threads, const sylvite_model* model,
                      SylviteBody prepare) {
  sylvite_context context = sylvite_make_context(nullptr, 0);
  context.parallel_for = sylvite::NeverCalled;
  context.threads = static_cast<int32_t>(threads);
  if (inputs == nullptr && model->dimension_count != 0) return 0;
  if (sylvite::CheckDimensions(context, *model, inputs) != SYLVITE_OK) return 0;
  prepare(&context, inputs, nullptr);
  return context.workspace_needed;
}

sylvite_status SylviteFail(sylvite_context* context, int64_t status, const char* node,
                           const char* message) {
  return Fail(*context, static_cast<sylvite_status>(status), node, message);
}

sylvite_status SylviteReserve(sylvite_context* context, int64_t tensor_bytes, int64_t scratch_bytes,
                              const char* node) {
  size_t bytes;
  if (__builtin_mul_overflow(scratch_bytes, sylvite::ThreadsOf(*context), &bytes) ||
      __builtin_add_overflow(bytes, tensor_bytes, &bytes)) {
    return Fail(*context, SYLVITE_BAD_ARGUMENT, node, "the size of the workspace overflows");
  }
  context->workspace_needed = bytes;
  if (bytes <= context->workspace_bytes) return SYLVITE_OK;
  return Fail(*context, SYLVITE_WORKSPACE_TOO_SMALL, node, "the workspace is too small");
}

sylvite_status SylvitePlaceOutput(sylvite_context* context, sylvite_tensor* tensor, void* view,
                                  int64_t bytes, const char* name) {
  tensor->bytes = sylvite::CappedSize(bytes);
  if (sylvite::AsksForView(*context, *tensor)) {
    tensor->data = view;
    tensor->capacity = 0;
  } else if (tensor->bytes > tensor->capacity) {
    return Fail(*context, SYLVITE_OVER_BOUND, name, "the output is larger than its capacity");
  }
  return SYLVITE_OK;
}

sylvite_status SylviteGoOn(sylvite_context* context) {
  if (context->size < sylvite::kContextBytesWithStop || context->stop == 0) return SYLVITE_OK;
  return Fail(*context, SYLVITE_STOPPED, "", "the call was told to stop");
}

sylvite_status SylviteLaunch(sylvite_context* context, SylviteKernel kernel, void* const* buffers,
                             const int64_t* arguments, char* scratch,
                             [[maybe_unused]] int64_t scratch_bytes, int64_t useful_tasks) {
  if (useful_tasks <= 0) return SYLVITE_OK;
#ifdef __linux__
  const int32_t threads = sylvite::ThreadsOf(*context);
  const int32_t tasks = useful_tasks < threads ? static_cast<int32_t>(useful_tasks) : threads;
  if (tasks > 1) {
    const int64_t most = tasks > sylvite::kMostSharers ? 1 : useful_tasks / tasks;
    const int32_t pieces =
        most < sylvite::kMostPieces ? static_cast<int32_t>(most) : sylvite::kMostPieces;
    sylvite::Launch launch{kernel, buffers, arguments, scratch, scratch_bytes, tasks, pieces, {}};
    context->parallel_for(context->pool, sylvite::RunTask, &launch, tasks);
    return SylviteGoOn(context);
  }
#endif
  kernel(buffers, arguments, scratch, 0, 1);
  return SylviteGoOn(context);
}

extern "C" __attribute__((weak)) void SylviteOnMark(int64_t step, int64_t multiply_adds);

void SylviteMark(void* const* /*buffers*/, const int64_t* arguments) {
  SylviteOnMark(arguments[0], arguments[1]);
}
