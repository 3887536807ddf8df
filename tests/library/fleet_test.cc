// One library for several targets, on CPUs of each kind.

#include "gmock/gmock.h"
#include "runtime/sylvite.h"
#include "support/error.h"
#include "tests/library/models.h"
#include "tests/library/workbench.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

CompileOptions For(const char* target, const char* other) {
  return {.target = FindTarget(target), .other_targets = {FindTarget(other)}};
}

// The results show which code ran, since x86-64-v2 rounds differently.
TEST(Fleet, RunsTheBestCodeThatTheCpuCan) {
  const Target &old = *FindTarget("x86-64-v2"), &recent = *FindTarget("x86-64-v3");
  const uint32_t old_hash = Workbench(old).Paint(RecurrentModel()).hash;
  const uint32_t recent_hash = Workbench(recent).Paint(RecurrentModel()).hash;
  ASSERT_NE(old_hash, recent_hash);

  const Workbench bench(old);
  bench.Paint(RecurrentModel(), {.other_targets = {FindTarget("x86-64-v4"), &recent}});
  EXPECT_EQ(bench.PaintOn(old.isa.qemu_cpu).hash, old_hash);
  EXPECT_EQ(bench.PaintOn(recent.isa.qemu_cpu).hash, recent_hash);
  EXPECT_EQ(bench.PaintOn("qemu64").status, SYLVITE_BAD_CPU);
}

TEST(Fleet, ChoosesOnTheOtherArchitectures) {
  for (const std::vector<const char*>& names :
       {std::vector{"aarch64", "cortex-a76"}, {"rv64gcv", "rv64gcv-256", "rv64gc"}}) {
    std::vector<const Target*> targets;
    for (const char* name : names) targets.push_back(FindTarget(name));
    const Workbench bench(*targets[0]);
    const uint32_t hash = bench.Paint(RecurrentModel(), {.other_targets = targets}).hash;
    for (const Target* target : targets) {
      const Painting found = bench.PaintOn(target->isa.qemu_cpu);
      EXPECT_EQ(found.target, target->name);
      EXPECT_EQ(found.hash, hash);
    }
  }
}

TEST(Fleet, SharesWeightsThatArePackedAlike) {
  const CompileOptions both = For("aarch64", "aarch64-dotprod");
  EXPECT_EQ(MeasureMemory(ImageModel(), both).weight_bytes,
            MeasureMemory(ImageModel(), {.target = both.target}).weight_bytes);
}

TEST(Fleet, RefusesTargetsThatItCannotChooseBetween) {
  EXPECT_THAT([] { Compile(RecurrentModel(), For("aarch64", "rv64gc")); },
              ThrowsMessage<UserError>(HasSubstr("architectures differ")));
  EXPECT_THAT([] { Compile(RecurrentModel(), For("cortex-a53", "cortex-a72")); },
              ThrowsMessage<UserError>(HasSubstr("they need the same of a CPU")));
}

}  // namespace
}  // namespace sylvite
