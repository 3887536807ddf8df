#pragma once

// Importers of elementwise operators, beyond those of importers.h.

#include "frontend/node_context.h"

namespace sylvite {

// arithmetic.cc
Values ImportBitShift(NodeContext& node);
Values ImportIsInf(NodeContext& node);
Values ImportMean(NodeContext& node);
Values ImportMod(NodeContext& node);
Values ImportSign(NodeContext& node);

// rectifiers.cc
Values ImportCelu(NodeContext& node);
Values ImportElu(NodeContext& node);
Values ImportMish(NodeContext& node);
Values ImportPRelu(NodeContext& node);
Values ImportSelu(NodeContext& node);
Values ImportShrink(NodeContext& node);
Values ImportSoftsign(NodeContext& node);
Values ImportSwish(NodeContext& node);
Values ImportThresholdedRelu(NodeContext& node);

}  // namespace sylvite
