// Any bytes import as a sound graph, or are refused as the user's fault.

#include "frontend/import.h"
#include "ir/verify.h"
#include "support/error.h"
#include "support/files.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace sylvite;
  static const TemporaryFolder folder;
  try {
    Verify(ImportModel(folder.Write("model.onnx", {data, size})).graph);
  } catch (const UserError&) {
    // A refusal.
  }
  return 0;
}
