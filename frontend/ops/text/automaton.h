#pragma once

#include <string_view>

#include "ir/tensor.h"

namespace sylvite {

// A deterministic automaton over bytes, as runtime/text_routines.h lays it out, for a pattern in
// RE2's syntax. Throws UserError.
Tensor CompileRegex(std::string_view pattern);

}  // namespace sylvite
