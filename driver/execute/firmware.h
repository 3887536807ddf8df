#pragma once

// A microcontroller's runner, as firmware for the board that QEMU emulates.

#include <filesystem>
#include <string>
#include <vector>

#include "support/files.h"
#include "targets/target.h"

namespace sylvite {

// What the linker needs beside the runner and the model. It writes a script into `scratch`.
std::vector<std::string> FirmwareLinkerArguments(const Target& target,
                                                 const TemporaryFolder& scratch);

// QEMU's options, for a run in the folder that holds the files of runtime/os/protocol.h.
std::vector<std::string> BootOptions(const Target& target, const std::filesystem::path& firmware);

// Where the function lies that asks the plugin for its count.
inline uint32_t MarkAddress(const Target& target) { return target.isa.board->flash.start; }

}  // namespace sylvite
