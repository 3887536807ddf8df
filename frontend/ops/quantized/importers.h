#pragma once

// The importers of quantised operators, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// dequantize_packed.cc
Values ImportDequantizePacked(NodeContext& node);

// gather_quantized.cc
Values ImportGatherBlockQuantized(NodeContext& node);

// matmul_nbits.cc
Values ImportMatMulNBits(NodeContext& node);

// qlinear.cc
Importer QLinearBinary(Fn fn);
Importer QLinearUnary(const Importer& importer);
Values ImportChannelsLastQLinearConv(NodeContext& node);
Values ImportNhwcMaxPool(NodeContext& node);
Values ImportQLinearAveragePool(NodeContext& node);
Values ImportQLinearConcat(NodeContext& node);
Values ImportQLinearSoftmax(NodeContext& node);
Values ImportQLinearWhere(NodeContext& node);

// quantize.cc
Values ImportDequantizeLinear(NodeContext& node);
Values ImportDynamicQuantizeLinear(NodeContext& node);
Values ImportQuantizeLinear(NodeContext& node);

// quantized_products.cc
Values ImportConvInteger(NodeContext& node);
Values ImportDynamicQuantizeMatMul(NodeContext& node);
Values ImportMatMulInteger(NodeContext& node);
Values ImportMatMulIntegerToFloat(NodeContext& node);
Values ImportQGemm(NodeContext& node);
Values ImportQLinearConv(NodeContext& node);
Values ImportQLinearMatMul(NodeContext& node);

}  // namespace sylvite
