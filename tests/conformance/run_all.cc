// Runs ONNX's backend tests on several targets, on all cores. See docs/building.md.

#include <algorithm>
#include <atomic>
#include <format>
#include <iostream>
#include <map>
#include <mutex>
#include <thread>

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Threading.h"
#include "targets/target.h"
#include "tests/conformance/suite.h"

namespace sylvite {
namespace {

namespace cl = llvm::cl;

struct Tally {
  int cases = 0, passed = 0, unexpected = 0;
};

// By target and suite.
using Tallies = std::map<std::pair<std::string, std::string>, Tally>;

Tallies RunAll(const std::vector<std::string>& names, const std::vector<std::string>& targets) {
  const std::vector<std::vector<std::string>> batches = InBatches(names);
  Tallies tallies;
  std::mutex mutex;
  std::atomic<size_t> next = 0;
  auto work = [&] {
    for (size_t job = next++; job < targets.size() * batches.size(); job = next++) {
      const std::string& target = targets[job / batches.size()];
      if (job % batches.size() == 0) std::cerr << std::format("Starting {}\n", target);
      const std::vector<CaseResult> results = RunCases(batches[job % batches.size()], target);
      const std::scoped_lock lock(mutex);
      for (const CaseResult& result : results) {
        Tally& tally = tallies[{target, result.name.substr(0, result.name.find('/'))}];
        ++tally.cases;
        tally.passed += result.passed ? 1 : 0;
        const std::string surprise = Surprise(result);
        if (surprise.empty()) continue;
        ++tally.unexpected;
        std::cout << std::format("UNEXPECTED {} ({}) {}", result.name, target, surprise)
                  << std::flush;
      }
    }
  };
  std::vector<std::jthread> threads(llvm::hardware_concurrency().compute_thread_count());
  for (std::jthread& thread : threads) thread = std::jthread(work);
  threads.clear();
  return tallies;
}

int Main(int argc, char** argv) {
  cl::OptionCategory category("Options");
  cl::list<std::string> given("target", cl::cat(category),
                              cl::desc("May be repeated. Default: one of each instruction set"));
  cl::list<std::string> patterns(cl::Positional, cl::cat(category),
                                 cl::desc("[PATTERN...], as in 'node/test_conv*'"));
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv, "Runs ONNX's backend tests.\n");

  std::vector<std::string> targets(given.begin(), given.end());
  if (targets.empty()) targets = {"x86-64-v3", "aarch64", "armv7", "rv64gcv", "rv64gc"};
  for (const std::string& target : targets) {
    if (target == "host" || FindTarget(target) != nullptr) continue;
    std::cerr << "error: there is no target " << target << "; see `sylvite targets`\n";
    return 2;
  }
  std::vector<std::string> names = AllCases();
  std::erase_if(names, [&](const std::string& name) {
    auto matches = [&](const std::string& pattern) { return Matches(pattern, name); };
    return !patterns.empty() && std::none_of(patterns.begin(), patterns.end(), matches);
  });
  if (names.empty()) {
    std::cerr << "error: no case matches; they are named as in node/test_add\n";
    return 2;
  }

  const Tallies tallies = RunAll(names, targets);
  int unexpected = 0;
  std::cout << "| Target | Suite | Passed | Of | Unexpected |\n|---|---|---|---|---|\n";
  for (const auto& [key, tally] : tallies) {
    std::cout << std::format("| {} | {} | {} | {} | {} |\n", key.first, key.second, tally.passed,
                             tally.cases, tally.unexpected);
    unexpected += tally.unexpected;
  }
  return unexpected == 0 ? 0 : 1;
}

}  // namespace
}  // namespace sylvite

int main(int argc, char** argv) { return sylvite::Main(argc, argv); }
