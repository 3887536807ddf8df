#include "targets/library/cpu_needs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <string>
#include <vector>

#include "support/error.h"
#include "targets/llvm/codegen.h"

namespace sylvite {

CpuNeeds NeedsOf(const Target& target) {
  const std::vector<std::string> features = FeaturesOf(target);
  CpuNeeds needs = {};
  needs.words[kVectorBytes] = target.isa.min_vlen / 8;
  for (const FeatureSign& sign : target.isa.architecture->signs) {
    if (std::ranges::count(features, sign.feature) != 0) needs.words[sign.word] |= 1U << sign.bit;
  }
  return needs;
}

std::vector<const Target*> BestFirst(std::vector<const Target*> targets) {
  // A target comes before any whose needs it includes. Of two others, the more demanding is first.
  const auto demands = [](const Target* target) {
    const auto words = std::to_array(NeedsOf(*target).words);
    int features = 0;
    for (const uint32_t word : words) features += std::popcount(word);
    return std::pair(features, words);
  };
  std::ranges::stable_sort(targets, std::greater(), demands);
  targets.erase(std::ranges::unique(targets).begin(), targets.end());
  for (size_t i = 1; i < targets.size(); ++i) {
    const Target *a = targets[i - 1], *b = targets[i];
    if (a->isa.board != nullptr || b->isa.board != nullptr) {
      throw UserError(
          "one library cannot hold both {} and {}: a microcontroller's holds one target", a->name,
          b->name);
    }
    if (a->isa.architecture != b->isa.architecture) {
      throw UserError("one library cannot hold both {} and {}: their architectures differ", a->name,
                      b->name);
    }
    if (demands(a) == demands(b)) {
      throw UserError("a library cannot choose between {} and {}: they need the same of a CPU",
                      a->name, b->name);
    }
  }
  return targets;
}

}  // namespace sylvite
