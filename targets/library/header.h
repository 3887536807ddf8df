#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/memory/plan_memory.h"
#include "targets/library/signature.h"

namespace sylvite {

// What a header states of a library, whichever of its targets runs.
struct HeaderFacts {
  std::string targets;
  std::optional<Demand> worst_case;
  bool uses_arena = false;
  int64_t stack_bytes = 0;
  bool has_pool = true;
};

// The text of NAME.h. It is a released interface: add to it, and change nothing.
std::string MakeHeader(const Signature& signature, const HeaderFacts& facts);

}  // namespace sylvite
