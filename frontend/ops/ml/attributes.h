#pragma once

// Attributes as ai.onnx.ml has them: long lists, often under one name for each type. What is wrong
// throws UserError.

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/node_context.h"
#include "ir/math/formula.h"

namespace sylvite {

// Each is empty if the node has none. `name`_as_tensor stands for a list of floats too.
Ints IntsOf(NodeContext& node, const std::string& name);
std::vector<double> FloatsOf(NodeContext& node, const std::string& name);
std::vector<double> DoublesOf(const Tensor& tensor);

// The one of these that the node has, as a vector. A name's ending tells its type.
Tensor OneListOf(NodeContext& node, std::initializer_list<std::string> names);

// The position of a string attribute among `choices`.
int ChoiceOf(NodeContext& node, const std::string& name,
             std::initializer_list<std::string_view> choices);

void RequireLength(std::string_view name, size_t length, int64_t needed);

Formula Numbers(Builder& b, DType dtype, const std::vector<double>& values);  // A vector.

// A matrix with a row for each sample. A vector is one sample.
const Value* AsSamples(Builder& b, const Value* x);

}  // namespace sylvite
