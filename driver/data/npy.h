#pragma once

// NumPy's file formats. The decoders throw UserError.

#include <string>
#include <string_view>
#include <vector>

#include "frontend/file/tensor_file.h"
#include "ir/tensor.h"

namespace sylvite {

// Takes either byte order, and Fortran order too.
Tensor DecodeNpy(std::string_view bytes);

// What numpy.savez and numpy.savez_compressed write.
std::vector<NamedTensor> DecodeNpz(std::string_view bytes);

// NumPy has no bf16, so that is written as f32.
std::string EncodeNpy(const Tensor& tensor);

// A type that NumPy lacks is saved as f32, i8 or u8. This undoes that, if no value changes. Any
// other tensor is returned as it is.
Tensor FromNumPyType(const Tensor& tensor, DType wanted);

}  // namespace sylvite
