#pragma once

// Operators that the standard defines by others. One that has no row in the operator table is
// imported from that definition.

#include <cstdint>
#include <string>

#include "frontend/file/model.h"
#include "frontend/onnx_value.h"

namespace sylvite {

// Whether the operator's schema at this opset has a body. The standard domain is "".
bool HasFunctionBody(const std::string& domain, const std::string& op_type, int64_t opset);

// The body for this node's attributes and these inputs. It takes the inputs that exist, and gives
// the outputs that have a name, in order. Throws UserError if the standard has no body for them.
ModelGraph ExpandFunctionBody(const ModelNode& node, const OnnxValues& inputs);

}  // namespace sylvite
