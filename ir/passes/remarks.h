#pragma once

#include <map>
#include <string>
#include <vector>

namespace sylvite {

// Why passes left alone what nearly suited them. For each reason, the ONNX nodes that it applies
// to. A reason is a sentence for the model's user, and does not name its node.
using Remarks = std::map<std::string, std::vector<std::string>>;

}  // namespace sylvite
