#pragma once

// Schedules that replace the defaults, and the file that holds them. See docs/schedules.md.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

namespace sylvite {

struct ScheduleEntry {
  std::string schedule;  // As settings.h spells it. Only its kernel can tell if it is legal.
  std::string comment;
  std::string place;  // As in "tuned.txt:12", if it was read.
  int64_t order = 0;  // Entries are printed by this.
};

// By kernel: see KernelUse::id.
using ScheduleEntries = std::map<std::string, ScheduleEntry>;
// By the name of a target.
using ScheduleFile = std::map<std::string, ScheduleEntries>;

// Throws UserError. `path` is for messages.
ScheduleFile ParseScheduleFile(std::string_view text, const std::filesystem::path& path);

std::string PrintScheduleFile(const ScheduleFile& file);

}  // namespace sylvite
