#include "driver/kernel_cache.h"

#include <cstdlib>

#include "gtest/gtest.h"
#include "support/files.h"

namespace sylvite {
namespace {

TEST(KernelCache, ADamagedEntryIsAMiss) {
  const TemporaryFolder folder;
  setenv("SYLVITE_CACHE", (folder / "cache").c_str(), 1);
  EXPECT_FALSE(KernelCache().Find("k"));
  KernelCache().Store("k", {"code", 48});
  EXPECT_EQ(KernelCache().Find("k").value().bytes, "code");
  EXPECT_EQ(KernelCache().Find("k").value().stack_bytes, 48);

  const auto build = std::filesystem::directory_iterator(folder / "cache/kernels")->path();
  const std::string entry = ReadFile(build / "k");
  for (size_t i = 0; i < entry.size(); ++i) {
    std::string flipped = entry;
    flipped[i] ^= 1;
    for (const std::string& damaged : {flipped, entry.substr(0, i)}) {
      WriteFiles({{build / "k", damaged}});
      EXPECT_FALSE(KernelCache().Find("k"));
    }
  }
  WriteFiles({{build / "other", entry}});
  EXPECT_FALSE(KernelCache().Find("other"));
}

TEST(KernelCache, ANewBuildRemovesStaleOnes) {
  namespace fs = std::filesystem;
  const TemporaryFolder folder;
  setenv("SYLVITE_CACHE", (folder / "").c_str(), 1);
  const fs::path stale = folder.Write("kernels/stale/k", "").parent_path();
  const fs::path recent = folder.Write("kernels/recent/k", "");
  fs::last_write_time(stale, fs::last_write_time(stale) - std::chrono::days(31));
  KernelCache().Store("k", {"code", 0});
  EXPECT_FALSE(fs::exists(stale));
  EXPECT_TRUE(fs::exists(recent));
}

TEST(KernelCache, AnUnusableFolderIsEmpty) {
  const TemporaryFolder folder;
  setenv("SYLVITE_CACHE", folder.Write("a file", "").c_str(), 1);
  KernelCache().Store("k", {"code", 0});
  EXPECT_FALSE(KernelCache().Find("k"));
}

}  // namespace
}  // namespace sylvite
