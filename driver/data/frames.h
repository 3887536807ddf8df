#pragma once

// In a file, a camera's frame is one array of bytes, as OpenCV has it: [height, width, 3] for RGB
// and BGR, [height, width] for grey, and [height * 3 / 2, width] for NV12.

#include <span>
#include <vector>

#include "ir/tensor.h"
#include "targets/library/signature.h"

namespace sylvite {

// The fields of the frame that starts at the first of `fields`.
std::span<const TensorField> FrameFields(std::span<const TensorField> fields);

// A tensor for each of a frame's fields. Rows get the least pitch that they may have. Throws
// UserError.
std::vector<Tensor> PackFrame(std::span<const TensorField> fields, const Tensor& frame);

// Noise, of the size that is nearest to 1080p among those that the fields allow.
Tensor InventFrame(std::span<const TensorField> fields, uint64_t seed);

}  // namespace sylvite
