#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace sylvite {

inline constexpr size_t kTellingBytes = 256;

// What a download leaves in place of a file: a Git LFS pointer, or a web page. Given a file's first
// bytes, this says which it is and what to do, in words that can follow "it is".
std::optional<std::string_view> DescribePlaceholder(std::string_view start);

// The same for all else that users take for an ONNX model. Ask only of a file that is none.
std::optional<std::string_view> DescribeForeignModel(std::string_view start);

}  // namespace sylvite
