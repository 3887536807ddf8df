#pragma once

// Importers of the operators that ONNX has withdrawn, and that old models still hold.

#include <string_view>

#include "frontend/node_context.h"

namespace sylvite {

// The activation of that name, whose parameters are the attributes `alpha` and `beta`.
Importer WithAlphaAndBeta(std::string_view activation);

Values ImportCrop(NodeContext& node);
Values ImportImageScaler(NodeContext& node);
Values ImportScale(NodeContext& node);

}  // namespace sylvite
