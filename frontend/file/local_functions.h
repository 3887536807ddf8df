#pragma once

#include <string>
#include <string_view>

namespace onnx {
class ModelProto;
}

namespace sylvite {

// An integer attribute of a node that came from a function: the opset that the function imports.
inline constexpr std::string_view kOpsetAttribute = "__sylvite_opset";

// The standard domain has two names.
inline std::string CanonicalDomain(const std::string& domain) {
  return domain == "ai.onnx" ? "" : domain;
}

// Replaces each call of one of the model's own functions by its body. Throws UserError.
//
// onnx's inliner will not do: it drops the defaults of attributes and the functions' own imports,
// and skips a function whose opset is not the model's.
void InlineLocalFunctions(onnx::ModelProto& model);

}  // namespace sylvite
