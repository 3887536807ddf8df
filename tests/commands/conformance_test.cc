// Runs each of ONNX's backend tests whose operators are all supported, on the host.

#include <fnmatch.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>

#include "frontend/model.h"
#include "frontend/operators.h"
#include "targets/files.h"
#include "tests/commands/sylvite_process.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

struct KnownFailure {
  std::string pattern, reason;

  bool Covers(const std::string& name) const {
    return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
  }
};

std::vector<KnownFailure> ReadKnownFailures() {
  std::vector<KnownFailure> failures;
  std::ifstream file("tests/commands/known_failures.txt");
  for (std::string pattern, reason; file >> pattern && std::getline(file, reason);) {
    reason.erase(0, reason.find_first_not_of(' '));
    if (!pattern.starts_with('#')) failures.push_back({pattern, reason});
  }
  return failures;
}

bool IsSupported(const ModelNode& node) { return FindImporter(node) != nullptr; }

// Named as in "node/test_add".
const std::set<std::string>& Cases() {
  static const std::set<std::string> cases = [] {
    std::set<std::string> names;
    for (const fs::path suite : {"node", "pytorch-converted", "pytorch-operator", "simple"}) {
      for (const auto& entry : fs::directory_iterator(ONNX_TEST_DATA / suite)) {
        if (std::ranges::all_of(ReadModel(entry.path() / "model.onnx").graph.nodes, IsSupported)) {
          names.insert(suite / entry.path().filename());
        }
      }
    }
    return names;
  }();
  return cases;
}

class Conformance : public testing::TestWithParam<std::string> {};

TEST_P(Conformance, PassesOrFailsForItsKnownReason) {
  const Outcome outcome = RunSylvite({"test", fs::path(ONNX_TEST_DATA) / GetParam()});
  for (const KnownFailure& failure : ReadKnownFailures()) {
    if (!failure.Covers(GetParam())) continue;
    EXPECT_EQ(outcome.status, 1) << "known_failures.txt lists this as " << failure.pattern;
    EXPECT_THAT(outcome.out, testing::HasSubstr(failure.reason));
    return;
  }
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

INSTANTIATE_TEST_SUITE_P(Onnx, Conformance, testing::ValuesIn(Cases()), [](const auto& info) {
  std::string name = info.param;
  std::ranges::replace_if(name, [](char c) { return std::isalnum(c) == 0; }, '_');
  return name;
});

TEST(KnownFailures, EachNamesACaseAndAReason) {
  for (const KnownFailure& failure : ReadKnownFailures()) {
    EXPECT_TRUE(std::ranges::any_of(Cases(), [&](const auto& name) {
      return failure.Covers(name);
    })) << failure.pattern;
    EXPECT_NE(failure.reason, "") << failure.pattern;
  }
}

TEST(OperatorsPage, ListsEveryOperator) {
  const std::string page = ReadFile("docs/operators.md");
  for (const OperatorRow& row : OperatorTable()) {
    EXPECT_NE(page.find('`' + std::string(row.name) + '`'), std::string::npos) << row.name;
  }
}

}  // namespace
}  // namespace sylvite
