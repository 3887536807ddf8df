#pragma once

// The importers of the less common layers and tensor operators, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// attention.cc
Values ImportAttention(NodeContext& node);
Values ImportFlexAttention(NodeContext& node);

// blocks.cc
Values ImportCenterCropPad(NodeContext& node);
Values ImportCol2Im(NodeContext& node);
Values ImportDepthToSpace(NodeContext& node);
Values ImportSpaceToDepth(NodeContext& node);

// conv_transpose.cc
Values ImportConvTranspose(NodeContext& node);

// einsum.cc
Values ImportEinsum(NodeContext& node);

// grids.cc
Values ImportAffineGrid(NodeContext& node);
Values ImportDeformConv(NodeContext& node);
Values ImportGridSample(NodeContext& node);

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

// optimizers.cc
Values ImportAdagrad(NodeContext& node);
Values ImportAdam(NodeContext& node);
Values ImportMomentum(NodeContext& node);

// positions.cc
Values ImportEyeLike(NodeContext& node);
Values ImportHardmax(NodeContext& node);
Values ImportMaxUnpool(NodeContext& node);
Values ImportOneHot(NodeContext& node);
Values ImportReverseSequence(NodeContext& node);
Values ImportTensorScatter(NodeContext& node);
Values ImportTrilu(NodeContext& node);

// regions.cc
Values ImportMaxRoiPool(NodeContext& node);
Values ImportRoiAlign(NodeContext& node);

// standardize.cc
Values ImportGroupNormalization(NodeContext& node);
Values ImportInstanceNormalization(NodeContext& node);
Values ImportMeanVarianceNormalization(NodeContext& node);

}  // namespace sylvite
