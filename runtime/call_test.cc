#include "runtime/call.h"

#include <array>
#include <cfenv>
#include <cfloat>
#include <cstddef>
#include <vector>

#include "gtest/gtest.h"
#include "runtime/arch/arch.h"
#include "runtime/float_mode.h"

namespace sylvite {
namespace {

// A model from float x[n, n], with n in 1..50000, to float y[n, n] and a z of unknown shape.
struct Inputs {
  const void* x;
  int64_t n;
};
struct Outputs {
  void* y;
  sylvite_tensor z;
};

constexpr int64_t kSquare[] = {-1, -1};
constexpr sylvite_port kX = {"x", 0, SYLVITE_FIELD_POINTER, SYLVITE_FLOAT32, 32, 2, kSquare};
constexpr sylvite_port kY = {"y", 0, SYLVITE_FIELD_POINTER, SYLVITE_FLOAT32, 32, 2, kSquare};
constexpr sylvite_port kZ = {"z", offsetof(Outputs, z), SYLVITE_FIELD_TENSOR, SYLVITE_FLOAT32, 32};
constexpr sylvite_dimension kN = {"n", offsetof(Inputs, n), 1, 50000};
constexpr const sylvite_port* kPorts[] = {&kX, &kY, &kZ};
constexpr const sylvite_dimension* kDimensions[] = {&kN};
constexpr sylvite_model kModel = {
    sizeof(sylvite_model), "m", "", 1, kPorts, 2, kPorts + 1, 1, kDimensions};

sylvite_status Body(sylvite_context* context, const void* inputs, void* outputs) {
  const int64_t n = static_cast<const Inputs*>(inputs)->n;
  if (auto status = SylviteReserve(context, 64 * n, 64, "node")) return status;
  return SylvitePlaceOutput(context, &static_cast<Outputs*>(outputs)->z, context->workspace, 8,
                            "z");
}

class CallTest : public testing::Test {
 protected:
  sylvite_status Call(SylviteBody body = Body) {
    return SylviteRun(&context, &inputs, &outputs, &kModel, body);
  }

  void ExpectRefused(const char* node) {
    EXPECT_EQ(Call(), SYLVITE_BAD_ARGUMENT);
    EXPECT_STREQ(context.failed_node, node);
    EXPECT_STRNE(context.message, "");
  }

  alignas(64) char workspace[256];
  float data[12];
  sylvite_context context = sylvite_make_context(workspace, sizeof(workspace));
  Inputs inputs = {data, 2};
  Outputs outputs = {data + 4};
};

TEST_F(CallTest, RefusesBadDimensions) {
  for (const int64_t n : {int64_t{0}, int64_t{50001}, INT64_MIN}) {
    inputs.n = n;
    ExpectRefused("n");
    EXPECT_EQ(SylviteMeasure(&inputs, 1, &kModel, Body), 0U);
  }
  inputs.n = 50000;  // In range, but its square is too many elements.
  ExpectRefused("x");
}

TEST_F(CallTest, RefusesBadPointersAndThenWorks) {
  for (const void* x : std::vector<void*>{nullptr, reinterpret_cast<char*>(data) + 1, workspace}) {
    inputs.x = x;
    ExpectRefused("x");
  }
  inputs.x = data + 1;
  ExpectRefused("y");
  inputs.x = data;
  outputs.z = {data + 7, 8};
  ExpectRefused("z");
  outputs.z = {data + 8, 8};
  EXPECT_EQ(Call(), SYLVITE_OK);
  EXPECT_STREQ(context.failed_node, "");
  EXPECT_STREQ(context.message, "");
}

TEST_F(CallTest, RefusesBadContexts) {
  context.workspace = workspace + 32;
  ExpectRefused("");
  context.workspace = nullptr;
  ExpectRefused("");
  context = {};
  EXPECT_EQ(Call(), SYLVITE_BAD_ARGUMENT);
  EXPECT_EQ(SylviteRun(nullptr, &inputs, &outputs, &kModel, Body), SYLVITE_BAD_ARGUMENT);
}

TEST_F(CallTest, AsksForTheWorkspaceThatItMeasures) {
  EXPECT_EQ(SylviteMeasure(&inputs, 3, &kModel, Body), 128U + 3 * 64);
  context.workspace_bytes = 191;
  context.threads = 3;  // These count only with a parallel_for.
  EXPECT_EQ(Call(), SYLVITE_WORKSPACE_TOO_SMALL);
  EXPECT_EQ(context.workspace_needed, 192U);
  context.workspace_bytes = 192;
  EXPECT_EQ(Call(), SYLVITE_OK);
}

TEST_F(CallTest, GivesAViewAgainButKeepsToACapacity) {
  for (int call = 0; call < 2; ++call) {
    EXPECT_EQ(Call(), SYLVITE_OK);
    EXPECT_EQ(outputs.z.data, workspace);
  }
  for (const size_t capacity : {0, 7}) {
    outputs.z = {data + 8, capacity};
    EXPECT_EQ(Call(), SYLVITE_OVER_BOUND);
    EXPECT_EQ(outputs.z.bytes, 8U);
  }
}

bool ArithmeticIsIeee() {
  volatile float one = 1, tiny = FLT_MIN;
  volatile float sum = one + tiny, half = tiny / 2;
  return sum == one && half * 2 == tiny;
}

// Rounds upwards and, where the architecture can, flushes denormals.
void SpoilMode() {
  std::fesetround(FE_UPWARD);
#if defined(__x86_64__)
  arch::WriteFloatMode(arch::ReadFloatMode() | 0x8040);
#elif defined(__aarch64__) || defined(__arm__)
  arch::WriteFloatMode(arch::ReadFloatMode() | 1 << 24);
#endif
}

TEST_F(CallTest, SetsAndRestoresTheFloatMode) {
  const IeeeMode restore;
  SpoilMode();
  ASSERT_FALSE(ArithmeticIsIeee());
  const uint64_t before = arch::ReadFloatMode();
  const auto body = [](sylvite_context*, const void*, void*) {
    return ArithmeticIsIeee() ? SYLVITE_OK : SYLVITE_BAD_CPU;
  };
  EXPECT_EQ(Call(body), SYLVITE_OK);
  EXPECT_EQ(arch::ReadFloatMode(), before);
  std::fesetround(FE_TONEAREST);
}

TEST_F(CallTest, LaunchesUsefulTasksInIeeeModeWithTheirOwnScratch) {
  context.threads = 3;
  context.parallel_for = [](void*, sylvite_task task, void* closure, int32_t count) {
    const IeeeMode restore;
    SpoilMode();
    for (int32_t i = 0; i < count; ++i) task(closure, i);
    EXPECT_FALSE(ArithmeticIsIeee());
    std::fesetround(FE_TONEAREST);
  };
  const auto kernel = [](void* const*, const int64_t*, void* scratch, int32_t task, int32_t tasks) {
    EXPECT_TRUE(ArithmeticIsIeee());
    *static_cast<int*>(scratch) += 10 * tasks + task;
  };
  const auto launch = [&](int64_t useful_tasks) {
    std::vector<int> scratch(4);
    SylviteLaunch(&context, kernel, nullptr, nullptr, reinterpret_cast<char*>(scratch.data()),
                  sizeof(int), useful_tasks);
    return scratch;
  };
  EXPECT_EQ(launch(0), (std::vector{0, 0, 0, 0}));
  EXPECT_EQ(launch(1), (std::vector{10, 0, 0, 0}));
  EXPECT_EQ(launch(2), (std::vector{20, 21, 0, 0}));
  EXPECT_EQ(launch(5), (std::vector{30, 31, 32, 0}));
}

TEST_F(CallTest, ATaskThatIsDoneTakesOverPiecesOfTheOthers) {
  context.threads = 3;
  context.parallel_for = [](void*, sylvite_task task, void* closure, int32_t count) {
    for (int32_t i = 1; i <= count; ++i) task(closure, i % count);
  };
  const auto kernel = [](void* const*, const int64_t*, void* scratch, int32_t piece, int32_t all) {
    static_cast<std::vector<int>*>(scratch)->push_back(100 * all + piece);
  };
  const auto launch = [&](int64_t useful_tasks) {
    std::array<std::vector<int>, 3> scratch;
    SylviteLaunch(&context, kernel, nullptr, nullptr, reinterpret_cast<char*>(scratch.data()),
                  sizeof scratch[0], useful_tasks);
    EXPECT_TRUE(scratch[0].empty() && scratch[2].empty());
    return scratch[1];
  };
  EXPECT_EQ(launch(7), (std::vector{602, 603, 604, 605, 600, 601}));
  EXPECT_EQ(launch(int64_t{1} << 32).size(), 24);
}

TEST_F(CallTest, StopIsReadOnlyFromAContextThatHasIt) {
  EXPECT_EQ(SylviteGoOn(&context), SYLVITE_OK);
  context.stop = 1;
  EXPECT_EQ(SylviteGoOn(&context), SYLVITE_STOPPED);
  context.size = offsetof(sylvite_context, stop);
  EXPECT_EQ(SylviteGoOn(&context), SYLVITE_OK);
}

TEST(Cpu, MeetsNothingButNotEverything) {
  EXPECT_TRUE(CpuMeets({}));
  EXPECT_FALSE(CpuMeets({{~0U, ~0U, ~0U, ~0U, ~0U, ~0U, ~0U}}));
}

}  // namespace
}  // namespace sylvite
