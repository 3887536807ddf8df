#pragma once

// The float operators that ONNX Runtime's optimisers leave in models, by the file that defines
// them. frontend/file/schemas.cc has their signatures.

#include "frontend/node_context.h"

namespace sylvite::microsoft {

// attention.cc
Values ImportAttention(NodeContext& node);
Values ImportMultiHeadAttention(NodeContext& node);
Values ImportQAttention(NodeContext& node);

// fused.cc
Values ImportBiasGelu(NodeContext& node);
Values ImportFastGelu(NodeContext& node);
Values ImportFusedConv(NodeContext& node);
Values ImportFusedGemm(NodeContext& node);
Values ImportFusedMatMul(NodeContext& node);
Values ImportGelu(NodeContext& node);
Values ImportQuickGelu(NodeContext& node);

// group_query_attention.cc
Values ImportGroupQueryAttention(NodeContext& node);

// layer_norms.cc
Values ImportEmbedLayerNormalization(NodeContext& node);
Values ImportQEmbedLayerNormalization(NodeContext& node);
Values ImportSkipLayerNormalization(NodeContext& node);
Values ImportSkipSimplifiedLayerNormalization(NodeContext& node);

// rotary.cc
Values ImportRotaryEmbedding(NodeContext& node);

}  // namespace sylvite::microsoft
