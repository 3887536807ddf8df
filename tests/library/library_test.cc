// Compiled libraries in C programs, built by Debian's gcc and GNU ld.

#include <sys/wait.h>

#include <cstdlib>
#include <format>

#include "driver/device.h"
#include "driver/runfiles.h"
#include "gtest/gtest.h"
#include "tests/library/models.h"

namespace sylvite {
namespace {

class LibraryTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { WriteModels(target_, folder_ / ""); }

  // Runs in the folder with the libraries, and gives the exit status.
  int Shell(const std::string& command) const {
    const int status =
        std::system(std::format("cd '{}' && {}", (folder_ / "").string(), command).c_str());
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
  }

  int BuildAndRun(const std::string& source, const std::string& flags) const {
    for (const std::string& file : {source, std::string("bare_start.h")}) {
      folder_.Write(file, ReadFile(FindRunfile("tests/library/" + file)));
    }
    EXPECT_EQ(Shell(std::format("{}-linux-gnu-gcc -std=c99 -pedantic -Wall -Werror -O1 "
                                "-Wl,--fatal-warnings {} {} -o program",
                                arch_, source, flags)),
              0);
    if (RunsNatively(target_)) return Shell("./program");
    return Shell(
        std::format("qemu-{0} -L /usr/{0}-linux-gnu -cpu {1} ./program", arch_, target_.qemu_cpu));
  }

  const Target& target_ = ResolveTarget(GetParam());
  const std::string_view arch_ = ArchName(target_.arch);
  const TemporaryFolder folder_;
};

INSTANTIATE_TEST_SUITE_P(EachArch, LibraryTest, testing::Values("host", "aarch64", "rv64gcv"));

TEST_P(LibraryTest, TwoModelsRunWithoutLibc) {
  EXPECT_EQ(BuildAndRun("bare.c", "-nostdlib -static libdense.a liblookup.a"), 0);
}

TEST_P(LibraryTest, RoutinesRunWithoutLibc) {
  WriteSearchModel(target_, folder_ / "");
  EXPECT_EQ(BuildAndRun("routines.c", "-nostdlib -static libsearch.a"), 0);
}

TEST_P(LibraryTest, TwoPoolsLinkIntoOneProgram) {
  EXPECT_EQ(BuildAndRun("hosted.c", "-pthread libdense.a liblookup.a"), 0);
  EXPECT_EQ(BuildAndRun("hosted.c", "-pthread libdense.so liblookup.so -Wl,-rpath,."), 0);
}

TEST_P(LibraryTest, ExportsOnlyTheModelsNames) {
  ASSERT_EQ(
      Shell(std::format("{}-linux-gnu-nm -gj --defined-only libdense.a | sort > names", arch_)), 0);
  EXPECT_EQ(ReadFile(folder_ / "names"),
            "dense_model\ndense_pool_start\ndense_pool_stop\ndense_run\ndense_workspace_bytes\n");
}

}  // namespace
}  // namespace sylvite
