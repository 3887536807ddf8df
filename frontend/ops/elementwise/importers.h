#pragma once

// The importers of elementwise operators, by the file that defines them.

#include "frontend/node_context.h"

namespace sylvite {

// activations.cc
Values ImportClip(NodeContext& node);
Values ImportGelu(NodeContext& node);
Values ImportHardSigmoid(NodeContext& node);
Values ImportHardSwish(NodeContext& node);
Values ImportLeakyRelu(NodeContext& node);
Values ImportRelu(NodeContext& node);

// arithmetic.cc
Values ImportBitShift(NodeContext& node);
Values ImportIsInf(NodeContext& node);
Values ImportMean(NodeContext& node);
Values ImportMod(NodeContext& node);
Values ImportSign(NodeContext& node);

// cast.cc
Values ImportCast(NodeContext& node);
Values ImportCastLike(NodeContext& node);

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

// optimizers.cc
Values ImportAdagrad(NodeContext& node);
Values ImportAdam(NodeContext& node);
Values ImportMomentum(NodeContext& node);

// pow.cc
Values ImportPow(NodeContext& node);

// rectifiers.cc
Values ImportCelu(NodeContext& node);
Values ImportElu(NodeContext& node);
Values ImportMish(NodeContext& node);
Values ImportTanh(NodeContext& node);
Values ImportPRelu(NodeContext& node);
Values ImportSelu(NodeContext& node);
Values ImportShrink(NodeContext& node);
Values ImportSoftsign(NodeContext& node);
Values ImportSwish(NodeContext& node);
Values ImportThresholdedRelu(NodeContext& node);

}  // namespace sylvite
