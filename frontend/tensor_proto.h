#pragma once

#include <filesystem>

#include "ir/tensor.h"

namespace onnx {
class SparseTensorProto;
class TensorProto;
}  // namespace onnx

namespace sylvite {

// External data must lie within `folder`. Throws UserError.
Tensor ToTensor(const onnx::TensorProto& proto, const std::filesystem::path& folder);
Tensor ToTensor(const onnx::SparseTensorProto& proto, const std::filesystem::path& folder);

}  // namespace sylvite
