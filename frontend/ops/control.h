#pragma once

// The importers of operators that become an If or a Loop.

#include "frontend/node_context.h"

namespace sylvite {

// if.cc
Values ImportIf(NodeContext& node);

// loop.cc
Values ImportLoop(NodeContext& node);
Values ImportScan(NodeContext& node);

// recurrent.cc
Values ImportGru(NodeContext& node);
Values ImportLstm(NodeContext& node);
Values ImportRnn(NodeContext& node);

}  // namespace sylvite
