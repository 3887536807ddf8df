#pragma once

// Answers questions about shapes that the prover in dim.h cannot, by trying values for the symbols.
// The search is seeded, so its answers never vary. It may miss a case, so a caller that relies on
// "never" must also check that at run time.

#include <vector>

#include "ir/graph.h"

namespace sylvite {

enum class Finding : uint8_t {
  kNothingPasses,  // No values were found that pass the checks.
  kNeverDiffer,
  kMayDiffer,
};

// Whether `a` and `b` can differ in some element, once the Checks in `region` have passed. A symbol
// that depends on data, or that the region does not define, may have any value in its range.
Finding SearchForDifference(const Region& region, const std::vector<Dim>& a,
                            const std::vector<Dim>& b);

}  // namespace sylvite
