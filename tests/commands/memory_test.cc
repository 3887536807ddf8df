// --max-workspace, --optimize, several targets in one library, and inspect --html.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <regex>

#include "frontend/testing.h"
#include "support/files.h"
#include "tests/commands/sylvite_process.h"

namespace sylvite {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

constexpr char kWide[] = R"(
    g (float[n,8] x, float[8,500] a) => (float[n,1] y) {
      ["widen"] wide = MatMul(x, a)
      ["narrow"] y = ReduceMax<axes=[1]>(wide)
    })";

ProcessResult Inspect(const std::vector<std::string>& options, const char* model = kWide) {
  std::vector<std::string> arguments = {"inspect", SaveModel(model)};
  arguments.insert(arguments.end(), options.begin(), options.end());
  return RunSylvite(arguments);
}

// The first group of the first match, or nothing.
std::string Find(const std::string& text, const char* pattern) {
  std::smatch match;
  return std::regex_search(text, match, std::regex(pattern)) ? match.str(1) : "";
}

int64_t WorkspaceUnder(const std::string& budget, const char* rows = "n=1000") {
  const ProcessResult outcome = Inspect({"--json", "--dim", rows, "--max-workspace", budget});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  return std::stoll(Find(outcome.out, R"("workspace_bytes":(\d+))"));
}

TEST(MaxWorkspace, ChangesOnlyAPlanThatIsOverIt) {
  const int64_t plain = WorkspaceUnder("1GiB");
  EXPECT_GE(plain, 1000 * 500 * 4);
  EXPECT_EQ(WorkspaceUnder(std::to_string(plain)), plain);
  EXPECT_LT(WorkspaceUnder(std::to_string(plain - 1)), plain);
  EXPECT_LE(WorkspaceUnder("0.3MB"), 300'000);
  EXPECT_LE(WorkspaceUnder("300kB", "n=1..1000"), 300'000);
}

TEST(MaxWorkspace, CutsTheTilesOfAttentionFurther) {
  constexpr char kAttention[] = R"(
      g (float[1000,8] q, float[8,500] k, float[500,8] v) => (y) {
        scores = MatMul(q, k) shares = Softmax(scores) y = MatMul(shares, v) })";
  EXPECT_EQ(Inspect({"--max-workspace", "100kB"}, kAttention).status, 0);
}

TEST(MaxWorkspace, NamesThePeakAndABudgetThatWouldDo) {
  const TemporaryFolder folder;
  const ProcessResult outcome = RunSylvite({"compile", SaveModel(kWide), "-o", folder / "out",
                                            "--dim", "n=1000", "--max-workspace", "1000"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, ContainsRegex(R"([0-9]+ bytes  f32\[[0-9]+,500\] of node "widen")"));
  EXPECT_FALSE(std::filesystem::exists(folder / "out"));
  const std::string least = Find(outcome.err, R"(needs (\d+) bytes)");
  EXPECT_EQ(std::to_string(WorkspaceUnder(least)), least);
}

TEST(MaxWorkspace, CountsTheScratchOfEachThread) {
  const auto least = [](const char* threads) {
    const ProcessResult outcome =
        Inspect({"--dim", "n=1000", "--max-workspace", "0", "--threads", threads});
    return std::stoll(Find(outcome.err, R"(needs (\d+) bytes)"));
  };
  EXPECT_GT(least("4"), least("1"));
}

TEST(MaxWorkspace, NeedsABound) {
  EXPECT_THAT(Inspect({"--max-workspace", "1MB"}).err, HasSubstr("dimension n; bound it"));
  EXPECT_THAT(Inspect({"--max-workspace", "1MB"}, R"(
      g (float first, float end) => (float[n] y) { y = Range(first, end, first) })")
                  .err,
              HasSubstr("depends on the inputs' values"));
}

TEST(MaxWorkspace, RefusesWhatIsNoSize) {
  for (const char* size : {"", "-1", "MB", "2XB", "nan", "inf", "1e30", "2,5MB"}) {
    EXPECT_EQ(Inspect({"--max-workspace", size}).status, 2) << size;
  }
}

TEST(Compile, TakesSeveralTargetsAndAGoal) {
  const TemporaryFolder folder;
  const auto compile = [&](const char* goal) {
    return RunSylvite({"compile", SaveModel(kWide), "-o", folder / "", "--name", "m", "--emit",
                       "ir", "--target", "aarch64", "--target", "aarch64-dotprod", "--optimize",
                       goal});
  };
  EXPECT_THAT(compile("speed").out, HasSubstr("aarch64-dotprod, aarch64\n"));
  const std::string fast = ReadFile(folder / "m.ir");
  EXPECT_EQ(compile("size").status, 0);
  EXPECT_NE(ReadFile(folder / "m.ir"), fast);
  EXPECT_EQ(compile("both").status, 2);
}

TEST(InspectHtml, ShowsKernelsCostsAndMemory) {
  const TemporaryFolder folder;
  EXPECT_EQ(Inspect({"--dim", "n=1..1000", "--html", folder / "page.html"}).status, 0);
  const std::string page = ReadFile(folder / "page.html");
  EXPECT_THAT(page, AllOf(HasSubstr("n = 1000"), HasSubstr("2 steps"), HasSubstr(">4.0 M<"),
                          HasSubstr("The peak is 2.0 MB"), HasSubstr("<path class='contraction'"),
                          ContainsRegex("id='step1'.*narrow")));
  EXPECT_THAT(page, Not(ContainsRegex("src=|url\\(|href='[^#]")));
  EXPECT_THAT(Inspect({"--html"}).out, HasSubstr("n = 64"));
}

TEST(InspectHtml, KeepsAModelsTextAsText) {
  for (const char* model : {R"(g (float["<script>"] "<script>") => (y) {
                               ["'><script>"] z = Softmax("<script>") y = MatMul(z, z) })",
                            R"(g (float[2] x) => (y) { ["'><script>"] y = Cot(x) })"}) {
    EXPECT_THAT(Inspect({"--html"}, model).out,
                AllOf(HasSubstr("&apos;&gt;&lt;script&gt;"), Not(HasSubstr("<script"))));
  }
}

}  // namespace
}  // namespace sylvite
