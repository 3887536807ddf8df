#pragma once

#include <filesystem>

#include "ir/tensor.h"

namespace onnx {
class SparseTensorProto;
class TensorProto;
}  // namespace onnx

namespace sylvite {

// External data must lie within the folder of `source`, the file that names it. Throws UserError.
Tensor ToTensor(const onnx::TensorProto& proto, const std::filesystem::path& source);
Tensor ToTensor(const onnx::SparseTensorProto& proto, const std::filesystem::path& source);

}  // namespace sylvite
