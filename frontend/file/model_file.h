#pragma once

#include <onnx/onnx_pb.h>

#include <filesystem>

namespace sylvite {

// Reads ONNX's binary form or, by the file's extension, its text form. Throws UserError, which says
// what else the file is if that can be told.
onnx::ModelProto ParseModelFile(const std::filesystem::path& path);

// Throws UserError if the graph has too many nodes, or its subgraphs nest too deep.
void RequireWithinLimits(const onnx::GraphProto& graph);

}  // namespace sylvite
