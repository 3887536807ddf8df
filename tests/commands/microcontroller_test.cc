// What the commands do and refuse on a microcontroller.

#include <gmock/gmock.h>

#include <filesystem>
#include <regex>

#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::HasSubstr;

using Microcontroller = Commands;

// Its weights take 80 kB.
std::string DenseLayer() {
  std::string weights = "0";
  for (int i = 1; i < 200 * 100; ++i) weights += "," + std::to_string(i);
  return "g (float[1,200] x) => (y) <float[200,100] w = {" + weights + "}> { y = MatMul(x, w) }";
}

TEST_F(Microcontroller, RunsACaseWithDynamicShapes) {
  for (const char* target : {"cortex-m0plus", "cortex-m3", "cortex-m4", "cortex-m7", "cortex-m33",
                             "cortex-m55", "cortex-m85", "rv32imc", "rv32imafc"}) {
    Succeeds({"test", SaveCase("right"), "--target", target});
  }
  Fails(1, {"test", SaveCase("wrong", "float[2] {4,6}"), "--target", "cortex-m4"});
}

TEST_F(Microcontroller, RefusesWhatNeedsAnOperatingSystem) {
  const std::string model = SaveModel(kSubtract);
  EXPECT_THAT(
      Fails(1, {"compile", model, "-o", Path("out"), "--target", "cortex-m4", "--emit", "shared"})
          .err,
      HasSubstr("--emit shared needs an operating system"));
  EXPECT_FALSE(std::filesystem::exists(Path("out")));
  EXPECT_THAT(Fails(1, {"bench", model, "--target", "rv32imc", "--threads", "2"}).err,
              HasSubstr("--threads needs an operating system"));
}

TEST_F(Microcontroller, MaxFlashCountsTheWeightsAndTheCode) {
  const auto compile = [&](const std::string& model, const char* budget) {
    return RunSylvite({"compile", SaveModel(model), "-o", Path("out"), "--target", "cortex-m4",
                       "--max-flash", budget});
  };
  EXPECT_THAT(compile(DenseLayer(), "50kB").err, HasSubstr("--max-flash is 50000 bytes"));
  EXPECT_THAT(compile(kSubtract, "100").err, HasSubstr("--max-flash is 100 bytes"));
  EXPECT_FALSE(std::filesystem::exists(Path("out")));
  EXPECT_EQ(compile(DenseLayer(), "100kB").status, 0);
}

TEST_F(Microcontroller, RefusesAModelThatTheEmulatedBoardCannotHold) {
  const std::string model = SaveModel("g (float[9000000] x) => (y) { y = Relu(x) }");
  EXPECT_THAT(Fails(1, {"bench", model, "--target", "cortex-m4"}).err,
              HasSubstr("the board that QEMU emulates for cortex-m4"));
}

TEST_F(Microcontroller, RefusesAWorkspaceBeyond32Bits) {
  const std::string model = SaveModel(R"(
      g (float[30000,2] a, float[2,30000] b) => (y) {
        wide = MatMul(a, b) shares = Softmax<axis=0>(wide) y = MatMul(shares, a) })");
  EXPECT_THAT(Fails(1, {"compile", model, "-o", Path("out"), "--target", "armv7"}).err,
              HasSubstr("a program for armv7 can allocate at most 2147483647"));
}

TEST_F(Microcontroller, BenchCountsInstructions) {
  const std::string out =
      Succeeds({"bench", SaveModel(DenseLayer()), "--target", "cortex-m4", "--json"});
  std::smatch match;
  ASSERT_TRUE(std::regex_search(out, match, std::regex(R"("work":(\d+))"))) << out;
  // Each of the multiply-adds is an instruction, and so is the load of its weight.
  EXPECT_GT(std::stoll(match[1]), 200 * 100);
  EXPECT_LT(std::stoll(match[1]), 6 * 200 * 100);
}

// Each of the two extents could be 640, if the other were not 1 then.
TEST_F(Microcontroller, LeavesALooselyBoundedTensorToTheArena) {
  const std::string model = SaveModel(R"(
      g (float[640] x, int64[2] shape, float[40,1,1] w) => (y) {
        image = Reshape(x, shape)  scaled = Mul(image, w)  z = Softmax(scaled)  y = ReduceSum(z) })");
  EXPECT_THAT(Succeeds({"inspect", model, "--target", "cortex-m4"}),
              HasSubstr("depends on the inputs' values"));
}

TEST_F(Microcontroller, ReusingInputsSavesWorkspaceAndChangesNoResult) {
  const std::string model = SaveModel(R"(
      g (float[1,4096] x) => (y) <int64[1] k = {3}> { z = Sqrt(x) y, i = TopK(z, k) })");
  const auto workspace = [&](std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), {"inspect", model, "--json", "--target", "cortex-m4"});
    const std::string out = Succeeds(arguments);
    std::smatch match;
    EXPECT_TRUE(std::regex_search(out, match, std::regex(R"("workspace_bytes":(\d+))")));
    return std::stoll(match[1]);
  };
  EXPECT_LT(workspace({"--reuse-inputs"}), workspace({}));
  Succeeds({"test", SaveCase("case"), "--target", "cortex-m4", "--reuse-inputs"});
}

}  // namespace
}  // namespace sylvite
