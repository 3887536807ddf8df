#pragma once

// The importers of the layers of neural networks, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// attention.cc
Values ImportAttention(NodeContext& node);
Values ImportFlexAttention(NodeContext& node);

// batch_norm.cc
Values ImportBatchNormalization(NodeContext& node);

// conv.cc
Values ImportConv(NodeContext& node);

// conv_transpose.cc
Values ImportConvTranspose(NodeContext& node);

// einsum.cc
Values ImportEinsum(NodeContext& node);

// grids.cc
Values ImportAffineGrid(NodeContext& node);
Values ImportDeformConv(NodeContext& node);
Values ImportGridSample(NodeContext& node);

// layer_norm.cc
Values ImportLayerNormalization(NodeContext& node);
Values ImportRmsNormalization(NodeContext& node);

// matmul.cc
// By NumPy's rules for vectors and batches.
const Value* MultiplyAnyRanks(Builder& b, const Value* left, const Value* right);
Values ImportGemm(NodeContext& node);
Values ImportMatMul(NodeContext& node);

// norms.cc
Values ImportGlobalLpPool(NodeContext& node);
Values ImportLpNormalization(NodeContext& node);
Values ImportLpPool(NodeContext& node);
Values ImportLrn(NodeContext& node);
Values ImportReduceL1(NodeContext& node);
Values ImportReduceL2(NodeContext& node);
Values ImportReduceLogSum(NodeContext& node);
Values ImportReduceLogSumExp(NodeContext& node);
Values ImportReduceSumSquare(NodeContext& node);

// pool.cc
Values ImportAveragePool(NodeContext& node);
// The overhang is the part of a window that ceil_mode lets reach past the padding.
Values AveragePool(NodeContext& node, bool counts_overhang);
Values ImportGlobalAveragePool(NodeContext& node);
Values ImportGlobalMaxPool(NodeContext& node);
Values ImportMaxPool(NodeContext& node);

// regions.cc
Values ImportMaxRoiPool(NodeContext& node);
Values ImportRoiAlign(NodeContext& node);

// resize.cc
Values ImportResize(NodeContext& node);
Values ImportUpsample(NodeContext& node);

// softmax.cc
Values ImportLogSoftmax(NodeContext& node);
Values ImportSoftmax(NodeContext& node);

// standardize.cc
Values ImportGroupNormalization(NodeContext& node);
Values ImportInstanceNormalization(NodeContext& node);
Values ImportMeanVarianceNormalization(NodeContext& node);

// withdrawn.cc
// The activation of that name, whose parameters are the attributes `alpha` and `beta`.
Importer WithAlphaAndBeta(std::string_view activation);
Values ImportCrop(NodeContext& node);
Values ImportImageScaler(NodeContext& node);
Values ImportScale(NodeContext& node);

}  // namespace sylvite
