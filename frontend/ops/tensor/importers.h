#pragma once

// The importers of the operators that move, select or reduce elements, by the file that defines
// them.

#include "frontend/node_context.h"

namespace sylvite {

// accumulate.cc
Importer Cumulative(Fn combine);
Values ImportDet(NodeContext& node);

// blocks.cc
Values ImportCenterCropPad(NodeContext& node);
Values ImportCol2Im(NodeContext& node);
Values ImportDepthToSpace(NodeContext& node);
Values ImportSpaceToDepth(NodeContext& node);

// concat.cc
Values ImportConcat(NodeContext& node);

// constants.cc
Values ImportConstant(NodeContext& node);
Values ImportConstantOfShape(NodeContext& node);
Values ImportShape(NodeContext& node);
Values ImportSize(NodeContext& node);

// gather.cc
// Off `axis`, the indices of GatherElements and ScatterElements must stay within the data's shape.
void RequireElementIndices(Builder& b, const Value* data, const Value* indices, int axis);
Values ImportGather(NodeContext& node);
Values ImportGatherElements(NodeContext& node);
Values ImportGatherND(NodeContext& node);

// identity.cc
Values ImportIdentity(NodeContext& node);

// order.cc
Importer ArgReduction(Fn combine);
Values ImportNonMaxSuppression(NodeContext& node);
Values ImportTopK(NodeContext& node);
Values ImportUnique(NodeContext& node);

// pad.cc
Values ImportPad(NodeContext& node);

// positions.cc
Values ImportEyeLike(NodeContext& node);
Values ImportHardmax(NodeContext& node);
Values ImportMaxUnpool(NodeContext& node);
Values ImportOneHot(NodeContext& node);
Values ImportReverseSequence(NodeContext& node);
Values ImportTensorScatter(NodeContext& node);
Values ImportTrilu(NodeContext& node);

// range.cc
Values ImportRange(NodeContext& node);

// reduce.cc
const Value* DivideByCount(Builder& b, const Value* sum, const Dim& count);
Importer Reduction(Fn combine);
Values ImportReduceMean(NodeContext& node);

// reshape.cc
Values ImportFlatten(NodeContext& node);
Values ImportReshape(NodeContext& node);
Values ImportSqueeze(NodeContext& node);
Values ImportUnsqueeze(NodeContext& node);

// scatter.cc
Values ImportScatterElements(NodeContext& node);
Values ImportScatterND(NodeContext& node);

// select.cc
Values ImportCompress(NodeContext& node);
Values ImportNonZero(NodeContext& node);

// slice.cc
Values ImportSlice(NodeContext& node);
Values ImportSplit(NodeContext& node);

// views.cc
Values ImportExpand(NodeContext& node);
Values ImportTile(NodeContext& node);
Values ImportTranspose(NodeContext& node);

}  // namespace sylvite
