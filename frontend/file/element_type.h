#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "ir/type.h"

namespace sylvite {

// The IR's type for a TensorProto.DataType, if it has one.
std::optional<DType> FindOnnxType(int64_t code);

// The same, by number or by name. Throws UserError if the IR lacks the type.
DType FromOnnxType(int64_t code);
DType FromOnnxType(const std::string& name);

}  // namespace sylvite
