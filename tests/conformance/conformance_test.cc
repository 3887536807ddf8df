// Runs all of ONNX's backend tests on the host, and a fixed sample on each other instruction set.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <format>

#include "tests/conformance/suite.h"

namespace sylvite {
namespace {

using testing::HasSubstr;

struct Batch {
  std::string target;
  std::vector<std::string> names;
};

void PrintTo(const Batch& batch, std::ostream* stream) { *stream << batch.target; }

std::vector<Batch> Batches() {
  std::vector<Batch> batches;
  auto add = [&](const std::string& target, size_t first, size_t step) {
    std::vector<std::string> names;
    for (size_t i = first; i < AllCases().size(); i += step) names.push_back(AllCases()[i]);
    for (const auto& batch : InBatches(names)) batches.push_back({target, batch});
  };
  add("host", 0, 1);
  add("aarch64", 0, 20);
  add("rv64gcv", 7, 20);
  add("rv64gc", 13, 20);
  add("armv7", 17, 20);
  add("armv7-neon", 5, 40);
  add("cortex-m4", 11, 40);
  add("cortex-m55", 23, 40);
  add("rv32imc", 31, 40);
  add("x86-64-v2", 3, 10);
  return batches;
}

class Conformance : public testing::TestWithParam<Batch> {};

TEST_P(Conformance, EachCasePassesOrFailsAsListed) {
  for (const CaseResult& result : RunCases(GetParam().names, GetParam().target)) {
    const std::string surprise = Surprise(result);
    EXPECT_TRUE(surprise.empty()) << result.name << " " << surprise;
  }
}

INSTANTIATE_TEST_SUITE_P(Onnx, Conformance, testing::ValuesIn(Batches()), [](const auto& info) {
  std::string name = std::format("{}_from_{}", info.param.target, info.param.names[0]);
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

TEST(Harness, FindsTheWholeNodeSuite) {
  auto is_node = [](const std::string& name) { return name.starts_with("node/"); };
  EXPECT_EQ(std::ranges::count_if(AllCases(), is_node), 2228);
}

TEST(Harness, EachKnownFailureNamesACaseItsWordsAndAReason) {
  for (const KnownFailure& failure : KnownFailures()) {
    auto is_listed = [&](const std::string& name) { return FindKnownFailure(name) == &failure; };
    EXPECT_TRUE(std::ranges::any_of(AllCases(), is_listed)) << failure.pattern;
    EXPECT_NE(failure.words, "") << failure.pattern;
    EXPECT_NE(failure.reason, "") << failure.pattern;
  }
}

TEST(Harness, IsSurprisedByAnythingButWhatIsListed) {
  const std::string listed = "node/test_bernoulli";
  EXPECT_EQ(Surprise({listed, false, FindKnownFailure(listed)->words}), "");
  EXPECT_THAT(Surprise({listed, true}), HasSubstr("passes, but"));
  EXPECT_THAT(Surprise({listed, false, "a crash"}), HasSubstr("without the words"));
  EXPECT_THAT(Surprise({"node/test_add", false}), HasSubstr("fails"));
}

TEST(Harness, TellsTheCasesOfABatchApart) {
  const std::vector<std::string> names = {"node/absent", "node/test_add"};
  const std::vector<CaseResult> results = RunCases(names, "host");
  ASSERT_EQ(results.size(), 2);
  EXPECT_THAT(results[0].report, HasSubstr("a case is a folder"));
  EXPECT_TRUE(!results[0].passed && results[1].passed);
  for (const CaseResult& result : RunCases(names, "no-such-target")) {
    EXPECT_THAT(result.report, HasSubstr("ended with status 2"));
  }
}

}  // namespace
}  // namespace sylvite
