#pragma once

// Objects and archives, all as bytes in memory.

#include <cstdint>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "ir/memory/plan_memory.h"
#include "targets/isa.h"

namespace sylvite {

// Runs lld in this process. Its failures are our bugs, except for a full disk.
void RunLinker(const std::filesystem::path& output, const std::vector<std::string>& arguments);

// One relocatable object of them all.
std::string MergeObjects(const std::vector<std::string_view>& objects);

// Those that are not weak.
std::set<std::string> UndefinedSymbols(std::string_view object);

// Makes hidden symbols local, and drops what older linkers cannot read.
std::string SealObject(std::string_view object, const Architecture& architecture);

// The bytes that the object takes in a running program.
int64_t LoadedBytes(std::string_view object);

// Makes the weights the contents of the section of that name, if the object has one.
void AttachWeights(std::string& object, std::string_view section, const MemoryPlan& plan);

struct ArchiveMember {
  std::string name;
  std::string_view object;
};

// With an index. Equal members give equal bytes.
std::string MakeArchive(const std::vector<ArchiveMember>& members);

std::string MakeSharedLibrary(std::string archive, const std::string& soname,
                              const Architecture& architecture, System system = System::kLinux);

}  // namespace sylvite
