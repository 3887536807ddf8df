#pragma once

#include "targets/entry.h"
#include "targets/signature.h"
#include "targets/target.h"

namespace sylvite {

// Defines NAME_run, NAME_workspace_bytes and NAME_model.
void EmitExports(llvm::Module& module, const Signature& signature, const Target& target,
                 const EntryFunctions& entry);

}  // namespace sylvite
