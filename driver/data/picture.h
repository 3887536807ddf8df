#pragma once

#include <filesystem>

#include "frontend/ports/camera.h"
#include "ir/tensor.h"

namespace sylvite {

// Whether it is named as a PNG or a JPEG file is.
bool IsPicture(const std::filesystem::path& path);

// The frame that the camera would give of the picture, turned upright as a viewer shows it. Throws
// UserError.
Tensor ReadPictureAsFrame(const std::filesystem::path& path, const Camera& camera);

}  // namespace sylvite
