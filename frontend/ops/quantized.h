#pragma once

// Importers of quantised operators, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// quantize.cc
Values ImportDequantizeLinear(NodeContext& node);
Values ImportDynamicQuantizeLinear(NodeContext& node);
Values ImportQuantizeLinear(NodeContext& node);

// quantized_products.cc
Values ImportConvInteger(NodeContext& node);
Values ImportMatMulInteger(NodeContext& node);
Values ImportQLinearConv(NodeContext& node);
Values ImportQLinearMatMul(NodeContext& node);

}  // namespace sylvite
