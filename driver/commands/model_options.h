#pragma once

// The options of every command that reads a model.

#include <CLI/CLI.hpp>

#include "driver/commands/commands.h"

namespace sylvite {

void AddModelOptions(CLI::App& command, Arguments& arguments, bool many_targets);

// Reads the files that --fix names. It is called after parsing, since a bad file is not wrong
// usage.
void ReadFixedFiles(ImportOptions& options);

}  // namespace sylvite
