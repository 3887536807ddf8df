#pragma once

// The content of a .pb file: one serialised TensorProto.

#include <filesystem>
#include <string>
#include <string_view>

#include "ir/tensor.h"

namespace sylvite {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// External data is looked for in `folder`. Throws UserError.
NamedTensor DecodeTensorProto(std::string_view bytes, const std::filesystem::path& folder);

std::string EncodeTensorProto(const NamedTensor& named);

}  // namespace sylvite
