#pragma once

#include <string>
#include <vector>

#include "targets/entry/entry.h"
#include "targets/library/signature.h"
#include "targets/target.h"

namespace sylvite {

struct TargetEntry {
  const Target* target;
  EntryFunctions functions;
};

// Defines NAME_run, NAME_workspace_bytes, NAME_target and NAME_model. They use the first of
// `entries` that the CPU runs. `targets` names them all.
void EmitExports(llvm::Module& module, const Signature& signature, const std::string& targets,
                 const std::vector<TargetEntry>& entries);

}  // namespace sylvite
