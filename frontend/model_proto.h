#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>

#include "frontend/model.h"

namespace sylvite {

// As ReadModel, for one that is in memory, which it consumes. `folder` holds its external data.
Model ReadModelProto(onnx::ModelProto& proto, const std::filesystem::path& folder);

}  // namespace sylvite
