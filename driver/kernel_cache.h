#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "targets/llvm/codegen.h"

namespace sylvite {

// $SYLVITE_CACHE, or else ${XDG_CACHE_HOME:-~/.cache}/sylvite. Empty if there is no home.
std::filesystem::path CacheFolder();

// It differs for each build of the compiler. That covers Halide and LLVM too: the program holds
// their paths, which name their versions.
std::string ReadBuildId();

// A kernel's code as bytes, with a checksum that also covers its symbol.
std::string Pack(const std::string& symbol, const MachineCode& code);
std::optional<MachineCode> Unpack(const std::string& symbol, std::string_view packed);

// Objects that this build of the compiler has made. Any number of processes may share it. A
// damaged entry is a miss, and an unusable folder is an empty cache.
class KernelCache {
 public:
  KernelCache();

  std::optional<MachineCode> Find(const std::string& symbol) const;
  void Store(const std::string& symbol, const MachineCode& code) const;

 private:
  std::filesystem::path folder_;  // Empty if there is none.
};

}  // namespace sylvite
