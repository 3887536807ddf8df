#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>

#include "frontend/file/model.h"

namespace sylvite {

// As ReadModel, for one that is in memory, which it consumes. `source` is its file, if any.
Model ReadModelProto(onnx::ModelProto& proto, const std::filesystem::path& source);

}  // namespace sylvite
