#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "ir/dim.h"
#include "targets/library/signature.h"
#include "targets/target.h"

namespace sylvite {

// The workspace is `tensor_bytes + threads * scratch_bytes`, in the inputs' symbols.
struct MemoryUse {
  int64_t weight_bytes = 0;
  Dim tensor_bytes;
  Dim scratch_bytes;
  bool depends_on_data = false;  // A call may then ask for more.
  // The worst case on one thread, if all is bounded.
  std::optional<int64_t> workspace_bound;
};

// A launch of a kernel or a routine, as a profile names it.
struct Step {
  std::string method;  // The schedule, or the routine's name.
  std::string result;  // Its type.
  std::vector<std::string> origins;
  std::string kernel;  // As a schedule file names it. Empty for a routine.
  std::function<std::vector<std::string>()> neighbours;  // A kernel's other methods worth a try.
  std::optional<int64_t> bytes;  // That one launch of a kernel reads and writes, if that is static.
};

struct CompiledModel {
  Signature signature;  // With the model's C name.
  const Target* target = nullptr;
  System system = System::kLinux;
  std::string archive;
  std::string header;
  int64_t code_bytes = 0;
  int64_t stack_bytes = 0;
  MemoryUse memory;
  std::vector<Step> steps;  // If it was compiled for a profile.
};

}  // namespace sylvite
