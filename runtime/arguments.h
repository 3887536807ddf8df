#pragma once

// The checks on a call's arguments that are the same for every model.

#include "runtime/sylvite.h"

namespace sylvite {

// Each dimension must be in its range.
sylvite_status CheckDimensions(sylvite_context& context, const sylvite_model& model,
                               const void* inputs);

// The workspace, inputs and outputs must be there and aligned, and only inputs may overlap.
sylvite_status CheckBuffers(sylvite_context& context, const sylvite_model& model,
                            const void* inputs, const void* outputs);

// Whether the caller wants this output as a view into the workspace.
bool AsksForView(const sylvite_context& context, const sylvite_tensor& tensor);

// No buffer is as large as the greatest size_t, so that stands for any size that does not fit one.
inline size_t CappedSize(uint64_t bytes) { return bytes > SIZE_MAX ? SIZE_MAX : bytes; }

inline int32_t ThreadsOf(const sylvite_context& context) {
#ifdef __linux__
  return context.parallel_for != nullptr && context.threads > 1 ? context.threads : 1;
#else
  static_cast<void>(context);
  return 1;
#endif
}

inline sylvite_status Fail(sylvite_context& context, sylvite_status status, const char* node,
                           const char* message) {
  context.failed_node = node;
  context.message = message;
  return status;
}

}  // namespace sylvite
