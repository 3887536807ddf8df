#pragma once

// Adds a model's inputs and outputs to its graph, as one port or several. All throw UserError.

#include <string>

#include "frontend/file/model.h"
#include "frontend/onnx_value.h"
#include "frontend/ports/ports.h"
#include "ir/builder.h"

namespace sylvite {

OnnxValue AddInput(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                   const Declaration& input);

// Gives the value as it leaves the model.
OnnxValue AddOutput(Graph& graph, Builder& b, const DeclaredShapes& shapes,
                    const Declaration& output, OnnxValue value);

// As in "f32[n,3]" and "optional(seq(f32[?,3]))".
std::string TypeText(const OnnxValue& value);

}  // namespace sylvite
