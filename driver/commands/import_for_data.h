#pragma once

#include <filesystem>
#include <functional>
#include <utility>
#include <vector>

#include "driver/commands/commands.h"
#include "driver/data/values.h"
#include "frontend/import.h"

namespace sylvite {

// Gives the inputs of each call.
using CallReader = std::function<std::vector<std::vector<NamedValue>>(const Interface&)>;

// Imports a model that is to run on known data. If axes of one name differ there, it parts them,
// and notes that in `options`.
ImportedModel ImportForData(const std::filesystem::path& path, ImportOptions& options,
                            const CallReader& read);

// The same for the one call that --data or --input gives, whose inputs it reads.
std::pair<ImportedModel, std::vector<NamedValue>> ImportForGivenInputs(Arguments& arguments);

}  // namespace sylvite
