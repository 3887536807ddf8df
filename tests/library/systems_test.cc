// Android's rules, as far as the files can show them, and unwinding through a library.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "tests/library/models.h"
#include "tests/library/workbench.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class SystemsTest : public testing::TestWithParam<const char*> {
 protected:
  const Target& target_ = *FindTarget(GetParam());
  const Workbench bench_{target_};
};

INSTANTIATE_TEST_SUITE_P(EachArch, SystemsTest,
                         testing::Values("x86-64-v2", "aarch64", "armv7-neon", "rv64gcv"));

TEST_P(SystemsTest, ASharedLibraryFollowsAndroidsRules) {
  WriteLibrary(Compile(SearchModel(), {"m", &target_, System::kAndroid}), bench_.folder / "",
               LibraryKind::kShared);
  EXPECT_EQ(bench_.OutputOf("readelf -d libm.so | grep -oP '(NEEDED|SONAME).*\\[\\K[^]]*' | sort"),
            "libc.so\nlibm.so\n");
  EXPECT_EQ(bench_.OutputOf("readelf -lW libm.so | awk '$1 == \"LOAD\" { print $NF }' | uniq"),
            "0x4000\n");
  EXPECT_THAT(bench_.OutputOf("readelf -hdlVW libm.so"),
              AllOf(Not(HasSubstr("TEXTREL")), Not(HasSubstr("RWE")), Not(HasSubstr("GLIBC")),
                    Not(HasSubstr("hard-float"))));
  // Bionic has exported each of these since Android 5.
  EXPECT_EQ(
      bench_.OutputOf(
          "readelf -W --dyn-syms libm.so | awk '$5 == \"GLOBAL\" && $7 == \"UND\" { print $8 }' | "
          "grep -vx getauxval | LC_ALL=C sort | xargs"),
      "calloc free getpid pthread_cond_broadcast pthread_cond_destroy pthread_cond_init "
      "pthread_cond_wait "
      "pthread_create pthread_join pthread_mutex_destroy pthread_mutex_init pthread_mutex_lock "
      "pthread_mutex_unlock raise sched_yield sigaction signal\n");
}

TEST_P(SystemsTest, ABacktraceFromAKernelReachesTheCaller) {
  const CompiledModel model = Compile(FrameModel(), {"framed", &target_});
  WriteLibrary(model, bench_.folder / "");
  EXPECT_EQ(bench_.BuildAndRun("backtrace.c", "-funwind-tables libframed.a"), 0);
  WriteLibrary(model, bench_.folder / "", LibraryKind::kShared);
  EXPECT_EQ(bench_.BuildAndRun("backtrace.c", "-funwind-tables libframed.so -Wl,-rpath,."), 0);
}

TEST_P(SystemsTest, AFrameGoesStraightInOrIsAStatus) {
  WriteLibrary(Compile(FrameModel(), {"framed", &target_}), bench_.folder / "");
  EXPECT_EQ(bench_.BuildAndRun("frame.c", "libframed.a"), 0);
}

TEST(Systems, FirmwareDescribesItsFramesOutsideOfFlash) {
  for (const char* name : {"cortex-m4", "rv32imc"}) {
    const Workbench bench(*FindTarget(name));
    WriteLibrary(Compile(ShallowModel(), {"m", FindTarget(name)}), bench.folder / "");
    EXPECT_THAT(bench.OutputOf("readelf -SW libm.a"),
                AllOf(HasSubstr(".debug_frame"), Not(HasSubstr(".eh_frame"))));
  }
}

}  // namespace
}  // namespace sylvite
