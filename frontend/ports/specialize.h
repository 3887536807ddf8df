#pragma once

// The options that change the model itself before it is imported. All throw UserError.

#include "frontend/file/model.h"
#include "frontend/ports/options.h"

namespace sylvite {

// --free: turns defaults into inputs, after the others. So does --fix, for FixInputs to take.
void FreeInputs(ModelGraph& graph, const ImportOptions& options);

// --fix: turns inputs into initializers. Gives the options with the dimensions that this settles.
ImportOptions FixInputs(ModelGraph& graph, ImportOptions options);

// --outputs: keeps only the nodes that these values need. No names is the model's own outputs.
// Those that are state always stay.
void SelectOutputs(ModelGraph& graph, const ImportOptions& options);

}  // namespace sylvite
