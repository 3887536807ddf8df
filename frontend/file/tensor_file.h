#pragma once

// The content of a .pb file: one serialised TensorProto, SequenceProto, MapProto or OptionalProto.

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tensor.h"

namespace sylvite {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// External data is looked for beside `source`, the file that was read. Throws UserError.
NamedTensor DecodeTensorProto(std::string_view bytes, const std::filesystem::path& source);

std::string EncodeTensorProto(const NamedTensor& named);

// What holds a value's tensors. A .pb file does not say so itself.
struct Container {
  bool is_optional = false;
  bool is_sequence = false;
  bool is_map = false;  // Its tensors are a vector of keys and one of values.
  // Of the columns of a matrix of scores, which a .pb file holds as a sequence of maps or as it is.
  std::optional<Tensor> labels;
};

// A tensor, a sequence of tensors, an optional one of either, or a map.
struct NamedValue {
  std::string name;
  std::vector<Tensor> tensors;
  bool present = true;
};

NamedValue DecodeValueProto(std::string_view bytes, Container container,
                            const std::filesystem::path& source);

std::string EncodeValueProto(const NamedValue& value, Container container);

}  // namespace sylvite
