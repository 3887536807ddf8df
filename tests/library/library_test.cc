// Compiled libraries in C programs, built by Debian's gcc and GNU ld.

#include <format>

#include "driver/execute/device.h"
#include "gtest/gtest.h"
#include "tests/library/models.h"
#include "tests/library/workbench.h"

namespace sylvite {
namespace {

class LibraryTest : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override { WriteModels(target_, bench_.folder / ""); }

  const Target& target_ = ResolveTarget(GetParam());
  const Workbench bench_{target_};
};

INSTANTIATE_TEST_SUITE_P(EachArch, LibraryTest,
                         testing::Values("host", "aarch64", "armv7", "rv64gcv"));

TEST_P(LibraryTest, TwoModelsRunWithoutLibc) {
  EXPECT_EQ(bench_.BuildAndRun("bare.c", "-nostdlib -static libdense.a liblookup.a"), 0);
}

TEST_P(LibraryTest, RoutinesRunWithoutLibc) {
  WriteLibrary(Compile(SearchModel(), {"search", &target_}), bench_.folder / "");
  EXPECT_EQ(bench_.BuildAndRun("routines.c", "-nostdlib -static libsearch.a"), 0);
}

TEST_P(LibraryTest, TwoPoolsLinkIntoOneProgram) {
  EXPECT_EQ(bench_.BuildAndRun("hosted.c", "-pthread libdense.a liblookup.a"), 0);
  EXPECT_EQ(bench_.BuildAndRun("hosted.c", "-pthread libdense.so liblookup.so -Wl,-rpath,."), 0);
}

TEST_P(LibraryTest, ExportsOnlyTheModelsNames) {
  ASSERT_EQ(bench_.Shell(
                std::format("{}-nm -gj --defined-only libdense.a | sort > names", bench_.Triple())),
            0);
  EXPECT_EQ(ReadFile(bench_.folder / "names"),
            "dense_model\ndense_pool_start\ndense_pool_stop\ndense_run\ndense_run_interruptibly\n"
            "dense_target\ndense_workspace_bytes\n");
}

}  // namespace
}  // namespace sylvite
