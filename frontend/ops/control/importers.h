#pragma once

// The importers of control flow, recurrent layers, sequences and optionals, by the file that
// defines them.

#include "frontend/node_context.h"

namespace sylvite {

// if.cc
Values ImportIf(NodeContext& node);

// loop.cc
Values ImportLoop(NodeContext& node);
Values ImportScan(NodeContext& node);

// optional.cc
Values ImportOptional(NodeContext& node);
Values ImportOptionalGetElement(NodeContext& node);
Values ImportOptionalHasElement(NodeContext& node);

// recurrent.cc
Values ImportGru(NodeContext& node);
Values ImportLstm(NodeContext& node);
Values ImportRnn(NodeContext& node);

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

}  // namespace sylvite
