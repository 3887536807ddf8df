#pragma once

#include <cstdint>
#include <string>

#include "ir/passes/plan_memory.h"
#include "targets/signature.h"
#include "targets/target.h"

namespace sylvite {

// The text of NAME.h. It is a released interface: add to it, and change nothing.
std::string MakeHeader(const Signature& signature, const Target& target, const MemoryPlan& plan,
                       int64_t stack_bytes);

}  // namespace sylvite
