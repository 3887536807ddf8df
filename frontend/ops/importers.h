#pragma once

// The importers that frontend/operators.cc lists, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// activations.cc
Values ImportClip(NodeContext& node);
Values ImportGelu(NodeContext& node);
Values ImportHardSigmoid(NodeContext& node);
Values ImportHardSwish(NodeContext& node);
Values ImportLeakyRelu(NodeContext& node);
Values ImportRelu(NodeContext& node);

// batch_norm.cc
Values ImportBatchNormalization(NodeContext& node);

// cast.cc
Values ImportCast(NodeContext& node);
Values ImportCastLike(NodeContext& node);

// concat.cc
Values ImportConcat(NodeContext& node);

// constants.cc
Values ImportConstant(NodeContext& node);
Values ImportConstantOfShape(NodeContext& node);
Values ImportShape(NodeContext& node);
Values ImportSize(NodeContext& node);

// conv.cc
Values ImportConv(NodeContext& node);

// elementwise.cc
Importer Unary(const Value* (*function)(Builder&, const Value*));
Importer Binary(Fn fn);
Importer SwappedBinary(Fn fn);
Importer Variadic(Fn fn);
const Value* Reciprocal(Builder& b, const Value* x);
// The two inputs. Before opset 7, the second is broadcast as the node's attributes say.
Values BinaryOperands(NodeContext& node);
Values ImportErf(NodeContext& node);
Values ImportSqrt(NodeContext& node);
Values ImportWhere(NodeContext& node);

// gather.cc
// Off `axis`, the indices of GatherElements and ScatterElements must stay within the data's shape.
void RequireElementIndices(Builder& b, const Value* data, const Value* indices, int axis);
Values ImportGather(NodeContext& node);
Values ImportGatherElements(NodeContext& node);
Values ImportGatherND(NodeContext& node);

// identity.cc
Values ImportIdentity(NodeContext& node);

// layer_norm.cc
Values ImportLayerNormalization(NodeContext& node);
Values ImportRmsNormalization(NodeContext& node);

// matmul.cc
// By NumPy's rules for vectors and batches.
const Value* MultiplyAnyRanks(Builder& b, const Value* left, const Value* right);
Values ImportGemm(NodeContext& node);
Values ImportMatMul(NodeContext& node);

// optional.cc
Values ImportOptional(NodeContext& node);
Values ImportOptionalGetElement(NodeContext& node);
Values ImportOptionalHasElement(NodeContext& node);

// order.cc
Importer ArgReduction(Fn combine);
Values ImportNonMaxSuppression(NodeContext& node);
Values ImportTopK(NodeContext& node);
Values ImportUnique(NodeContext& node);

// pad.cc
Values ImportPad(NodeContext& node);

// pool.cc
Values ImportAveragePool(NodeContext& node);
// The overhang is the part of a window that ceil_mode lets reach past the padding.
Values AveragePool(NodeContext& node, bool counts_overhang);
Values ImportGlobalAveragePool(NodeContext& node);
Values ImportGlobalMaxPool(NodeContext& node);
Values ImportMaxPool(NodeContext& node);

// pow.cc
Values ImportPow(NodeContext& node);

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

// resize.cc
Values ImportResize(NodeContext& node);
Values ImportUpsample(NodeContext& node);

// scatter.cc
Values ImportScatterElements(NodeContext& node);
Values ImportScatterND(NodeContext& node);

// select.cc
Values ImportCompress(NodeContext& node);
Values ImportNonZero(NodeContext& node);

// sequence.cc
Values ImportSequenceAt(NodeContext& node);
Values ImportSequenceConstruct(NodeContext& node);
Values ImportSequenceEmpty(NodeContext& node);
Values ImportSequenceErase(NodeContext& node);
Values ImportSequenceInsert(NodeContext& node);
Values ImportSequenceLength(NodeContext& node);
Values ImportSequenceMap(NodeContext& node);

// sequence_tensor.cc
Values ImportConcatFromSequence(NodeContext& node);
Values ImportSplitToSequence(NodeContext& node);

// slice.cc
Values ImportSlice(NodeContext& node);
Values ImportSplit(NodeContext& node);

// softmax.cc
Values ImportLogSoftmax(NodeContext& node);
Values ImportSoftmax(NodeContext& node);

// views.cc
Values ImportExpand(NodeContext& node);
Values ImportTile(NodeContext& node);
Values ImportTranspose(NodeContext& node);

}  // namespace sylvite
