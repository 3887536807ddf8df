// What real boards and systems demand, and a plain run under QEMU would not show.

#include <cstring>
#include <format>

#include "gmock/gmock.h"
#include "targets/library/link.h"
#include "tests/library/models.h"
#include "tests/library/workbench.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

void WritePainted(const Workbench& bench, Graph graph, const std::vector<const char*>& targets) {
  CompileOptions options = {"painted", FindTarget(targets[0])};
  for (const char* name : targets) options.other_targets.push_back(FindTarget(name));
  WriteLibrary(Compile(std::move(graph), options), bench.folder / "");
}

TEST(Hardware, AStaticMuslIsAskedAndWithNoLibcTheLeastIsAssumed) {
  const Workbench bench(*FindTarget("aarch64"));
  WritePainted(bench, SortingModel(), {"aarch64", "aarch64-dotprod"});
  auto chosen = [&](const std::string& flag) {
    return bench.BuildAndRun("choice.c", "-nostdlib -static libpainted.a " + flag);
  };
  EXPECT_EQ(chosen(""), std::strlen("aarch64"));
  EXPECT_EQ(chosen("-DMUSL_HWCAP=0xff"), std::strlen("aarch64"));
  EXPECT_EQ(chosen("-DMUSL_HWCAP=0xffffffff"), std::strlen("aarch64-dotprod"));

  WritePainted(bench, SortingModel(), {"aarch64-dotprod"});
  EXPECT_EQ(chosen("-DMUSL_HWCAP=0xff"), 0);
}

TEST(Hardware, TheDraftOfRiscVVectorsDoesNotPassForTheStandard) {
  const Workbench bench(*FindTarget("rv64gc"));
  WritePainted(bench, SortingModel(), {"rv64gc", "rv64gcv"});
  ASSERT_EQ(bench.BuildAndRun("draft_vectors.c", "libpainted.a -Wl,--wrap=getauxval"), 0);
  EXPECT_EQ(ReadFile(bench.folder / "printed"), "rv64gc");
}

TEST(Hardware, AArch64CodeLeavesX18Alone) {
  const Workbench bench(*FindTarget("aarch64"));
  WritePainted(bench, ImageModel(), {"aarch64"});
  const std::string code = bench.OutputOf("aarch64-linux-gnu-objdump -d libpainted.a");
  EXPECT_THAT(code, HasSubstr("x19"));
  EXPECT_FALSE(testing::Value(code, testing::ContainsRegex("[^0][xw]18")));
}

// The linker refuses an object without the mark, and QEMU's `max` enforces landing pads.
TEST(Hardware, ProgramsKeepTheirBranchProtection) {
  Target target = *FindTarget("aarch64");
  target.isa.qemu_cpu = "max";
  const std::string libraries = " -nostdlib -static libdense.a liblookup.a";
  const Workbench arm(target);
  WriteModels(*FindTarget("aarch64"), arm.folder / "");
  EXPECT_EQ(arm.BuildAndRun("bare.c", "-mbranch-protection=standard -Wl,-z,force-bti" + libraries),
            0);

  const Workbench x86(*FindTarget("x86-64-v2"));
  WriteModels(*FindTarget("x86-64-v2"), x86.folder / "");
  EXPECT_EQ(x86.BuildAndRun("bare.c", "-fcf-protection -Wl,-z,cet-report=error" + libraries), 0);
}

// GNU ld adds a veneer wherever a 64-bit multiply-add follows a load or a store.
TEST(Hardware, NoCodeMeetsErratum835769OfTheA53) {
  const Workbench bench(*FindTarget("aarch64"));
  WritePainted(bench, SearchModel(), {"aarch64"});
  EXPECT_THAT(
      bench.OutputOf("aarch64-linux-gnu-ld --fix-cortex-a53-835769 -e painted_run libpainted.a && "
                     "aarch64-linux-gnu-nm a.out"),
      AllOf(HasSubstr("painted_run"), Not(HasSubstr("835769"))));
}

// It needs an ADRP at the end of a page, so only the linker can see it.
TEST(Hardware, ASharedLibraryIsLinkedAroundErratum843419OfTheA53) {
  const Workbench bench(*FindTarget("aarch64"));
  bench.folder.Write("trap.s", R"(
      .text; .balign 4096; .skip 4088
      adrp x0, word; ldr x1, [x1]; ldr x0, [x0, :lo12:word]; ret
      .data; .balign 8; word: .quad 0
  )");
  ASSERT_EQ(bench.Shell("aarch64-linux-gnu-as trap.s -o trap.o"), 0);
  const std::string archive = MakeArchive({{"trap.o", ReadFile(bench.folder / "trap.o")}});
  bench.folder.Write(
      "trap.so", MakeSharedLibrary(archive, "trap.so", *FindTarget("aarch64")->isa.architecture));
  EXPECT_THAT(bench.OutputOf("aarch64-linux-gnu-nm trap.so"), HasSubstr("843419"));
}

TEST(Hardware, TheStackBoundHoldsWithASharedLibc) {
  for (const char* name : {"aarch64", "armv7", "rv64gc"}) {
    const Workbench bench(*FindTarget(name));
    EXPECT_EQ(bench.Paint(ShallowModel(), {}, "-Wl,-z,lazy").status, 0) << name;
  }
}

TEST(Hardware, ASharedLibraryNamesTheLibrariesThatItNeeds) {
  for (const char* name : {"x86-64-v3", "aarch64", "armv7", "rv64gc"}) {
    const Workbench bench(*FindTarget(name));
    WriteModels(*FindTarget(name), bench.folder / "");
    EXPECT_THAT(bench.OutputOf("readelf -d libdense.so | grep NEEDED"),
                AllOf(HasSubstr("[libc.so.6]"), HasSubstr("[libpthread.so.0]")));
  }
}

}  // namespace
}  // namespace sylvite
