#pragma once

// Wording that several commands share.

#include <cstdint>
#include <string>
#include <string_view>

#include "driver/compile.h"

namespace sylvite {

// As in "1.5 MB".
std::string ByteText(int64_t bytes);

// For one thread: a size, a bound, or why there is neither.
std::string WorkspaceText(const MemoryUse& memory);

// Each line of `text` with `prefix` before it and a newline after it.
std::string PrefixLines(std::string_view prefix, std::string_view text);

}  // namespace sylvite
