#include "driver/kernel_cache.h"

#include <chrono>
#include <cstdlib>
#include <cstring>

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/xxhash.h"
#include "support/error.h"
#include "support/files.h"

namespace sylvite {
namespace {

struct Header {
  uint64_t checksum;
  int64_t stack_bytes;
};

uint64_t Checksum(const std::string& symbol, const MachineCode& code) {
  return llvm::xxh3_64bits(std::format("{} {} {}", symbol, code.stack_bytes, code.bytes));
}

std::filesystem::path PathFrom(const char* variable) {
  const char* value = std::getenv(variable);
  return value == nullptr ? "" : value;
}

// Those of other builds, which have added nothing for a month.
void RemoveStaleFolders(const std::filesystem::path& kernels) {
  namespace fs = std::filesystem;
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::days(30);
  std::error_code ignored;
  for (const fs::directory_entry& build : fs::directory_iterator(kernels, ignored)) {
    if (build.last_write_time(ignored) < long_ago) fs::remove_all(build, ignored);
  }
}

}  // namespace

std::string ReadBuildId() {
  auto program = llvm::object::ObjectFile::createObjectFile("/proc/self/exe");
  if (!program) throw InternalError("{}", llvm::toString(program.takeError()));
  std::string id = llvm::toHex(llvm::object::getBuildID(program->getBinary()), /*LowerCase=*/true);
  Ensure(!id.empty(), "the compiler was linked without a build id");
  return id;
}

std::filesystem::path CacheFolder() {
  if (auto folder = PathFrom("SYLVITE_CACHE"); !folder.empty()) return folder;
  if (auto caches = PathFrom("XDG_CACHE_HOME"); !caches.empty()) return caches / "sylvite";
  if (auto home = PathFrom("HOME"); !home.empty()) return home / ".cache/sylvite";
  return {};
}

std::string Pack(const std::string& symbol, const MachineCode& code) {
  const Header header = {Checksum(symbol, code), code.stack_bytes};
  return std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + code.bytes;
}

std::optional<MachineCode> Unpack(const std::string& symbol, std::string_view packed) {
  Header header;
  if (packed.size() < sizeof(header)) return std::nullopt;
  std::memcpy(&header, packed.data(), sizeof(header));
  MachineCode code = {std::string(packed.substr(sizeof(header))), header.stack_bytes};
  if (Checksum(symbol, code) != header.checksum) return std::nullopt;
  return code;
}

KernelCache::KernelCache() {
  static const std::string build_id = ReadBuildId();
  if (CacheFolder().empty()) return;
  folder_ = CacheFolder() / "kernels" / build_id;
  std::error_code ignored;
  if (!std::filesystem::exists(folder_, ignored)) RemoveStaleFolders(folder_.parent_path());
}

std::optional<MachineCode> KernelCache::Find(const std::string& symbol) const {
  if (folder_.empty()) return std::nullopt;
  try {
    return Unpack(symbol, ReadFile(folder_ / symbol));
  } catch (const UserError&) {
    return std::nullopt;
  }
}

void KernelCache::Store(const std::string& symbol, const MachineCode& code) const {
  if (folder_.empty()) return;
  try {
    WriteFiles({{folder_ / symbol, Pack(symbol, code)}});
  } catch (const UserError&) {
    // The kernel will be compiled again next time.
  }
}

}  // namespace sylvite
