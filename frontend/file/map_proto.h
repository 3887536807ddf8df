#pragma once

// The .pb files of maps, for DecodeValueProto and EncodeValueProto. All throw UserError.

#include <filesystem>
#include <optional>
#include <string_view>

#include "frontend/file/tensor_file.h"

namespace onnx {
class SequenceProto;
}  // namespace onnx

namespace sylvite {

NamedValue DecodeMap(std::string_view bytes, const std::filesystem::path& source);

// A sequence of maps, as a matrix with a column for each label. Nothing if the file is no such
// sequence.
std::optional<NamedValue> DecodeScores(std::string_view bytes, const Tensor& labels,
                                       const std::filesystem::path& source);
onnx::SequenceProto ScoresToMaps(const Tensor& matrix, const Tensor& labels);

}  // namespace sylvite
