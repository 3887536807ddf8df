#include "driver/kernels.h"

#include <csignal>
#include <cstdlib>

#include "driver/kernel_cache.h"
#include "gmock/gmock.h"
#include "support/error.h"
#include "support/files.h"

namespace sylvite {
namespace {

TEST(CompileKernels, ACrashIsOurBugUnlessTheKernelIsCached) {
  const TemporaryFolder folder;
  setenv("SYLVITE_CACHE", (folder / "cache").c_str(), 1);
  const auto crash = [] {
    std::raise(SIGTERM);
    return std::string();
  };
  const auto compile = [&] {
    return CompileKernels({{"k", "what it computes", crash}}, AllTargets().front(),
                          CodeFormat::kObject, Progress(/*wanted=*/false));
  };

  const std::string saved = folder / "cache/crashes/k.txt";
  EXPECT_THAT(compile, testing::ThrowsMessage<InternalError>(testing::HasSubstr(saved)));
  EXPECT_EQ(ReadFile(saved), "what it computes");

  KernelCache().Store("k", {"code", 0});
  EXPECT_EQ(compile().at(0).bytes, "code");
}

}  // namespace
}  // namespace sylvite
