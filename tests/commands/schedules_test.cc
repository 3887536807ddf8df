// Schedule files and `tune`, from the command line.

#include <gmock/gmock.h>
#include <llvm/ADT/StringExtras.h>

#include <format>
#include <regex>
#include <set>

#include "schedule/schedule_file.h"
#include "support/runfiles.h"
#include "tests/commands/fixture.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr char kProduct[] = R"(
    g (float[24,32] a, float[32,48] b) => (y) { ["dense"] y = MatMul(a, b) })";

class Schedules : public Commands {
 protected:
  std::string Emit(const std::string& form, std::vector<std::string> more = {}) {
    more.insert(more.begin(),
                {"compile", model, "-o", Path("out"), "--target", "x86-64-v3", "--emit", form});
    last = RunSylvite(more);
    return last.status == 0 ? ReadFile(Path("out/m." + form)) : "";
  }

  // A file whose third line gives the model's one kernel this schedule.
  std::string FileWith(const std::string& schedule) {
    const std::string defaults = Emit("schedules");
    std::smatch kernel;
    EXPECT_TRUE(std::regex_search(defaults, kernel, std::regex(R"(kernel \w+ )")));
    return Save("s.txt",
                "sylvite-schedules 1\ntarget x86-64-v3\n" + kernel.str() + schedule + "\n");
  }

  const std::string model = Save("m.onnx", SerializeModel(kProduct));
  ProcessResult last;
};

TEST_F(Schedules, WhatIsWrittenReadsBack) {
  const std::string text = Emit("schedules");
  EXPECT_THAT(text, AllOf(testing::StartsWith("sylvite-schedules 1\n"),
                          ContainsRegex("# f32.24,48. of .*dense")));
  EXPECT_EQ(Emit("schedules", {"--schedules", Save("s.txt", text)}), text);
  EXPECT_EQ(last.err, "");
}

// The released compiler wrote the file, with settings that are not the defaults, for every family.
TEST_F(Schedules, AFileOfVersion1StillApplies) {
  const auto repeated = [](const char* element, size_t count) {
    return llvm::join(std::vector<std::string>(count, element), ",");
  };
  Save("m.onnx", SerializeModel(std::format(R"(
      g (float[1,32,20,20] x, uint8[n,32] bytes) => (y, z)
        <float[32,32,3,3] dense = {{{}}}, float[32,1,3,3] depthwise = {{{}}},
         int8[32,48] matrix = {{{}}}> {{
        a = Conv<pads = [1,1,1,1]>(x, dense)
        b = Conv<group = 32>(a, depthwise)
        y = Softmax<axis = 1>(b)
        z = MatMulInteger(bytes, matrix)
      }})",
                                            repeated("0.3", 9216), repeated("0.3", 288),
                                            repeated("100", 1536))));
  const std::string file = FindRunfile("tests/commands/version_1.schedules");
  const auto settings = [](const std::string& path, const char* target) {
    std::map<std::pair<std::string, std::string>, std::string> values;  // By kernel and key.
    for (const auto& [id, entry] :
         ScheduleEntries(ParseScheduleFile(ReadFile(path), path).at(target))) {
      for (const llvm::StringRef word : llvm::split(entry.schedule, ' '))
        values[{id, word.split('=').first.str()}] = word.split('=').second;
    }
    return values;
  };
  for (const char* target : {"aarch64-dotprod", "x86-64-v3"}) {
    std::vector<std::string> command = {"compile",  model,  "-o",     Path("out"),
                                        "--target", target, "--emit", "schedules"};
    Succeeds(command);
    // A setting that is newer than the file keeps its default.
    const auto defaults = settings(Path("out/m.schedules"), target);
    auto expected = settings(file, target);
    expected.insert(defaults.begin(), defaults.end());
    EXPECT_NE(defaults, expected);
    command.insert(command.end(), {"--schedules", file});
    EXPECT_EQ(RunSylvite(command).err, "");
    EXPECT_EQ(settings(Path("out/m.schedules"), target), expected);
  }
}

TEST_F(Schedules, AnEditChangesTheKernel) {
  const std::string file = FileWith("contraction rows=2 columns=1x8");
  EXPECT_THAT(Emit("schedules", {"--schedules", file}), HasSubstr("columns=1x8 rows=2"));
  EXPECT_NE(Emit("ir", {"--schedules", file}), Emit("ir"));
}

TEST_F(Schedules, AnIllegalOneIsRefusedWithItsLine) {
  for (const auto& [schedule, reason] :
       {std::pair("stencil", "family is contraction"),
        {"contraction rows=0", "rows must be in 1..32"},
        {"contraction rows=many", "not of the form rows="},
        {"contraction height=2", "not a setting"},
        {"contraction rows=1 rows=2", "given twice"},
        {"contraction sum_unroll=5", "must divide the 32 trips"},
        {"contraction rows=32 columns=8x8", "a tile takes 8192 bytes"},
        {"contraction columns=1x65", "lanes of columns must be in"},
        {"contraction task_loop=7", "task_loop must be in"}}) {
    Emit("ir", {"--schedules", FileWith(schedule)});
    EXPECT_EQ(last.status, 1);
    EXPECT_THAT(last.err, AllOf(HasSubstr("s.txt:3: "), HasSubstr(reason)));
  }
}

TEST_F(Schedules, APassThatDeclinesSaysWhy) {
  const std::string model = Save("m.onnx", SerializeModel(R"(
      g (float[n,8] q, float[8,n] k, float[n,8] v) => (y, scores) {
        scores = MatMul(q, k)
        shares = Softmax(scores)
        ["<heads>"] y = MatMul(shares, v)
      })"));
  EXPECT_THAT(Emit("ir"),
              ContainsRegex("^# Attention is not tiled.*reads them too.\n#   .*<heads>"));
  EXPECT_THAT(Succeeds({"inspect", model, "--html"}),
              ContainsRegex("<summary>Attention is not tiled[^\n]*&lt;heads&gt;"));
}

TEST_F(Schedules, WhatMatchesNothingGetsAWarning) {
  Emit("ir",
       {"--schedules", Save("s.txt", "sylvite-schedules 1\ntarget x86-64-v3\nkernel abc rows\n")});
  EXPECT_EQ(last.status, 0);
  EXPECT_THAT(last.err, ContainsRegex("warning: .*s.txt:3: the model has no kernel abc"));
  Emit("ir", {"--schedules", Save("s.txt", "sylvite-schedules 1\ntarget rv64gc\n")});
  EXPECT_THAT(last.err, ContainsRegex("warning: .* no schedules for x86-64-v3"));
}

// What it finds depends on the clock, and so is left to driver/execute/tune_test.cc.
TEST_F(Schedules, TuneWritesAFileThatCompilesAndKeepsOtherTargets) {
  const std::string file = Save("t.txt", "sylvite-schedules 1\ntarget rv64gc\nkernel abc rows\n");
  const ProcessResult result = RunSylvite({"tune", model, "-o", file, "--budget", "3"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr(" s: tried "));
  EXPECT_THAT(ReadFile(file), AllOf(HasSubstr("kernel abc rows"), HasSubstr("target x86-64")));
  const ProcessResult compiled =
      RunSylvite({"compile", model, "-o", Path("out"), "--schedules", file});
  EXPECT_EQ(compiled.status, 0);
  EXPECT_THAT(compiled.err, Not(HasSubstr("warning")));
}

TEST_F(Schedules, TuneOverwritesNoOtherFile) {
  EXPECT_THAT(Fails(1, {"tune", model, "-o", Save("notes.txt", "Buy milk")}).err,
              HasSubstr("notes.txt:1: "));
  EXPECT_EQ(ReadFile(Path("notes.txt")), "Buy milk");
}

TEST_F(Schedules, TuneCountsWorkUnderQemu) {
  const ProcessResult result =
      RunSylvite({"tune", model, "-o", Path("t.txt"), "--target", "aarch64", "--budget", "3"});
  EXPECT_EQ(result.status, 0) << result.err;
  EXPECT_THAT(result.err, HasSubstr(" s: tried "));
  EXPECT_THAT(ReadFile(Path("t.txt")), HasSubstr("target aarch64"));
}

}  // namespace
}  // namespace sylvite
