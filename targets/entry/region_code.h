#pragma once

#include <string>

#include "ir/graph.h"
#include "targets/entry/memory_code.h"
#include "targets/entry/writer.h"

namespace sylvite {

void EmitCheck(EntryWriter& writer, const Check& check, const std::string& origin);

// Writes the code for a node of a scheduled graph, and for its regions.
void EmitNode(llvm::Module& module, EntryWriter& writer, MemoryCode& memory, const Node& node);

}  // namespace sylvite
