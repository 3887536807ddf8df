#pragma once

// The content of a .pb file: one serialised TensorProto, SequenceProto or OptionalProto.

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "ir/tensor.h"

namespace sylvite {

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

// External data is looked for in `folder`. Throws UserError.
NamedTensor DecodeTensorProto(std::string_view bytes, const std::filesystem::path& folder);

std::string EncodeTensorProto(const NamedTensor& named);

// What holds a value's tensors. A .pb file does not say so itself.
struct Container {
  bool is_optional = false;
  bool is_sequence = false;
};

// A tensor, a sequence of tensors, or an optional one of either.
struct NamedValue {
  std::string name;
  std::vector<Tensor> tensors;
  bool present = true;
};

NamedValue DecodeValueProto(std::string_view bytes, Container container,
                            const std::filesystem::path& folder);

std::string EncodeValueProto(const NamedValue& value, Container container);

}  // namespace sylvite
