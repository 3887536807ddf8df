#pragma once

// ONNX's backend tests, run through `sylvite test` and held against known_failures.txt.

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace sylvite {

inline constexpr std::array<std::string_view, 4> kSuites = {"node", "pytorch-converted",
                                                            "pytorch-operator", "simple"};

// Named as in "node/test_add", in order.
const std::vector<std::string>& AllCases();
std::filesystem::path FolderOf(const std::string& name);
// The pattern is a shell's.
bool Matches(const std::string& pattern, const std::string& name);

struct KnownFailure {
  std::string pattern;
  std::string words;  // That `sylvite test` must say.
  std::string reason;
};

const std::vector<KnownFailure>& KnownFailures();
// Null if the case should pass.
const KnownFailure* FindKnownFailure(const std::string& name);

struct CaseResult {
  std::string name;
  bool passed = false;
  std::string report;  // Why not.
};

// What is unexpected about the result, or nothing.
std::string Surprise(const CaseResult& result);

// Starting the compiler costs as much as a small case, so each process gets this many.
inline constexpr size_t kBatchSize = 25;
std::vector<std::vector<std::string>> InBatches(const std::vector<std::string>& names);

// A case that ends the process fails, and the rest go to another.
std::vector<CaseResult> RunCases(std::span<const std::string> names, const std::string& target);

}  // namespace sylvite
