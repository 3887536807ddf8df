#pragma once

// String tensors as files and attributes hold them. Each element numbers a string in a pool that
// lasts as long as the process, so equal strings have equal bits. Zero is the empty string. Such a
// tensor is no constant for the IR: see frontend/ops/text/strings.h.

#include <cstdint>
#include <string>
#include <vector>

#include "ir/tensor.h"

namespace sylvite {

// Throws UserError if a string holds a zero byte.
Tensor MakeStrings(std::vector<int64_t> extents, const std::vector<std::string>& strings);
inline Tensor MakeStrings(const std::vector<std::string>& strings) {
  return MakeStrings({std::ssize(strings)}, strings);
}

const std::string& StringAt(const Tensor& strings, int64_t index);
std::vector<std::string> StringsOf(const Tensor& strings);

// To and from u8[shape..., width], as at a port. Throws UserError if that is too large.
Tensor StringsToText(const Tensor& strings, int64_t least_width = 1);
Tensor TextToStrings(const Tensor& text);

}  // namespace sylvite
