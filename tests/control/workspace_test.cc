// Calls a model that uses the arena several times in this process, as a user's program would.

#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "ir/text.h"

namespace sylvite {
namespace {

// Gives 0, 1, ..., count, by appending. A second value is made anew on each trip.
constexpr char kCountUp[] = R"(
  symbols count, i, trips, a, b
  graph(%count: i64[]) {
    %true = constant value=bool[]{1}
    %zero = constant value=i64[1]{0}
    to_dim(%count) symbol=count
    %all, %last = loop(%true, %zero, %zero) max_trips=count trip=i trips=trips
        results=[i64[trips+1], i64[b]] (%some: i64[i+1], %old: i64[a]) {
      %next = from_dims type=i64[1] elements=[i+1]
      %more = concat(%some, %next) axis=0
      %first = slice(%old) starts=[0] steps=[1] shape=[min(a,1)]
      %new = concat(%next, %first) axis=0
      return %true, %more, %new
    }
    return %all, %last
  })";

class WorkspaceTest : public testing::Test {
 protected:
  static constexpr char kUntouched = 0x5a;

  static void SetUpTestSuite() {
    const TemporaryFolder folder;
    const CompiledModel compiled =
        Compile(Parse(kCountUp), {.name = "count_up", .target = &ResolveTarget("host")});
    EXPECT_EQ(compiled.header.find("#define COUNT_UP_WORKSPACE_BYTES"), std::string::npos);
    const auto paths = WriteLibrary(compiled, folder / "out", LibraryKind::kShared);
    void* library = dlopen(paths[0].c_str(), RTLD_NOW);
    ASSERT_NE(library, nullptr) << dlerror();
    model = static_cast<const sylvite_model*>(dlsym(library, "count_up_model"));
  }

  sylvite_status Call(int64_t count, size_t workspace_bytes) {
    EXPECT_LT(workspace_bytes, sizeof(workspace));
    std::ranges::fill(workspace, kUntouched);
    context.workspace_bytes = std::min(workspace_bytes, sizeof(workspace));
    const int64_t* input = &count;
    const sylvite_status status = model->run(&context, static_cast<const void*>(&input), outputs);
    EXPECT_TRUE(std::all_of(workspace + context.workspace_bytes, std::end(workspace),
                            [](char byte) { return byte == kUntouched; }));
    return status;
  }

  void ExpectCountedTo(int64_t count) const {
    std::vector<int64_t> want(count + 1);
    std::iota(want.begin(), want.end(), 0);
    const auto* data = static_cast<const int64_t*>(outputs[0].data);
    EXPECT_EQ(std::vector(data, data + outputs[0].dims[0]), want);
  }

  static inline const sylvite_model* model = nullptr;
  alignas(64) static inline char workspace[1 << 20];
  sylvite_context context = sylvite_make_context(workspace, 0);
  sylvite_tensor outputs[2] = {};
};

TEST_F(WorkspaceTest, FollowingTheAdviceTakesFewCalls) {
  int calls = 1;
  for (size_t bytes = 0; Call(5000, bytes) == SYLVITE_WORKSPACE_TOO_SMALL; ++calls) {
    ASSERT_GT(context.workspace_needed, bytes);
    bytes = context.workspace_needed;
  }
  EXPECT_LE(calls, 14);
  ExpectCountedTo(5000);
}

TEST_F(WorkspaceTest, ACallSaysWhatItNeededAndOneAfterAFailureWorks) {
  ASSERT_EQ(Call(5000, 1 << 19), SYLVITE_OK);
  const size_t needed = context.workspace_needed;
  // The buffer and those that it outgrew, and nothing for each trip besides.
  EXPECT_LT(needed, sizeof(int64_t) * 5000 * 4);
  for (const size_t bytes : {needed - 1, needed / 2, needed / 50}) {
    outputs[0] = outputs[1] = {};
    EXPECT_EQ(Call(5000, bytes), SYLVITE_WORKSPACE_TOO_SMALL);
    outputs[0] = outputs[1] = {};
    ASSERT_EQ(Call(5000, needed), SYLVITE_OK);
    ExpectCountedTo(5000);
  }
}

TEST_F(WorkspaceTest, AResultFromTheArenaGoesToTheCallersBufferIfItFits) {
  int64_t buffer[11] = {};
  outputs[0] = {.data = buffer, .capacity = 10 * sizeof(int64_t)};
  EXPECT_EQ(Call(10, 1 << 16), SYLVITE_OVER_BOUND);
  EXPECT_EQ(outputs[0].bytes, sizeof(buffer));
  ASSERT_EQ(Call(9, 1 << 16), SYLVITE_OK);
  EXPECT_EQ(outputs[0].data, buffer);
  ExpectCountedTo(9);
  EXPECT_EQ(buffer[10], 0);
}

}  // namespace
}  // namespace sylvite
