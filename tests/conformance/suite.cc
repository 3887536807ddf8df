#include "tests/conformance/suite.h"

#include <fnmatch.h>

#include <algorithm>
#include <format>
#include <sstream>

#include "llvm/ADT/StringRef.h"
#include "support/files.h"
#include "tests/commands/sylvite_process.h"

namespace sylvite {
namespace {

namespace fs = std::filesystem;

// Adds a result for each of `names` that the output tells of.
void ReadResults(const std::string& output, std::span<const std::string> names,
                 std::vector<CaseResult>& results) {
  std::istringstream lines(output);
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("  ") && !results.empty()) results.back().report += line + "\n";
    if (names.empty()) continue;
    const std::string title = FolderOf(names[0]).string() + " (";
    const bool passed = line.starts_with("PASS " + title);
    if (!passed && !line.starts_with("FAIL " + title)) continue;
    results.push_back({names[0], passed});
    names = names.subspan(1);
  }
}

}  // namespace

const std::vector<std::string>& AllCases() {
  static const std::vector<std::string> cases = [] {
    std::vector<std::string> names;
    for (const fs::path suite : kSuites) {
      for (const auto& entry : fs::directory_iterator(FolderOf(suite))) {
        if (entry.is_directory()) names.push_back(suite / entry.path().filename());
      }
    }
    std::ranges::sort(names);
    return names;
  }();
  return cases;
}

fs::path FolderOf(const std::string& name) { return fs::path("tests/conformance/cases") / name; }

bool Matches(const std::string& pattern, const std::string& name) {
  return fnmatch(pattern.c_str(), name.c_str(), 0) == 0;
}

const std::vector<KnownFailure>& KnownFailures() {
  static const std::vector<KnownFailure> failures = [] {
    std::vector<KnownFailure> list;
    std::istringstream lines(ReadFile("tests/conformance/known_failures.txt"));
    for (std::string line; std::getline(lines, line);) {
      if (line.empty() || line.starts_with('#')) continue;
      const auto [pattern, rest] = llvm::StringRef(line).split('|');
      const auto [words, reason] = rest.split('|');
      list.push_back({pattern.trim().str(), words.trim().str(), reason.trim().str()});
    }
    return list;
  }();
  return failures;
}

const KnownFailure* FindKnownFailure(const std::string& name) {
  for (const KnownFailure& failure : KnownFailures()) {
    if (Matches(failure.pattern, name)) return &failure;
  }
  return nullptr;
}

std::string Surprise(const CaseResult& result) {
  const KnownFailure* known = FindKnownFailure(result.name);
  if (known == nullptr) return result.passed ? "" : "fails:\n" + result.report;
  if (result.passed) return "passes, but known_failures.txt lists " + known->pattern + "\n";
  if (result.report.find(known->words) != std::string::npos) return "";
  return std::format("fails, but without the words '{}':\n{}", known->words, result.report);
}

std::vector<std::vector<std::string>> InBatches(const std::vector<std::string>& names) {
  std::vector<std::vector<std::string>> batches;
  for (const std::string& name : names) {
    if (batches.empty() || batches.back().size() == kBatchSize) batches.emplace_back();
    batches.back().push_back(name);
  }
  return batches;
}

std::vector<CaseResult> RunCases(std::span<const std::string> names, const std::string& target) {
  std::vector<CaseResult> results;
  while (results.size() < names.size()) {
    const auto rest = names.subspan(results.size());
    std::vector<std::string> arguments = {"test", "--target", target};
    for (const std::string& name : rest) arguments.push_back(FolderOf(name));
    const ProcessResult outcome = RunSylvite(arguments);
    ReadResults(outcome.out, rest, results);
    if (results.size() < names.size()) {
      results.push_back(
          {names[results.size()], false,
           std::format("  sylvite ended with status {}\n{}", outcome.status, outcome.err)});
    }
  }
  return results;
}

}  // namespace sylvite
