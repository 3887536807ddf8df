#pragma once

// Decision trees apart from how any operator spells them.

#include <cstdint>
#include <vector>

#include "ir/builder.h"

namespace sylvite {

struct Forest {
  // The first seven are in the order of TreeEnsemble's numbers.
  enum class Test : uint8_t { kAtMost, kBelow, kAtLeast, kAbove, kEqual, kUnequal, kMember, kLeaf };
  enum class Aggregate : uint8_t { kAverage, kSum, kMin, kMax };

  struct Vote {
    int64_t target;
    double weight;
  };

  struct Node {
    Test test = Test::kLeaf;
    bool nan_passes = false;
    int64_t feature = 0;
    double threshold = 0;
    std::vector<double> members;
    int64_t if_true = 0, if_false = 0;  // Positions among the nodes.
    std::vector<Vote> votes;            // Of a leaf.
  };

  std::vector<Node> nodes;
  std::vector<int64_t> roots;
  int64_t targets = 0;
  Aggregate aggregate = Aggregate::kSum;
};

// From [samples, features] of f32 or f64 to [samples, targets] of that type. A target that gets no
// vote has 0. Throws UserError if a number is out of range, or a tree has a cycle.
const Value* EmitForest(Builder& b, const Forest& forest, const Value* x);

}  // namespace sylvite
