#pragma once

// Routines for classical models, under the rules of routines.h. Their tables are the compiler's
// own, and are trusted.

#include <stdint.h>

namespace sylvite {

// A row goes on to node `next` if its feature is at most the threshold, and else to `next` + 1. A
// leaf leads to itself, by a threshold that is NaN.
template <typename T>
struct TreeNode {
  T threshold;
  uint32_t feature;
  uint32_t next;
  uint32_t first_vote;  // Of a leaf.
};

template <typename T>
struct TreeVote {
  T weight;
  uint32_t target : 31;
  uint32_t is_last : 1;  // Of its leaf.
};

// So many trees are walked in step, so that their loads overlap.
inline constexpr int64_t kTreesInStep = 8;

}  // namespace sylvite

extern "C" {

// (T[rows, features], TreeNode<T>[...], TreeVote<T>[...]) -> T[rows, targets], the sum of the
// votes or else the greatest, from minus infinity. The roots are the first nodes. Arguments: rows,
// features, targets, the number of trees, which kTreesInStep divides, and whether to sum.
void SylviteTreesF32(void* const* buffers, const int64_t* arguments);
void SylviteTreesF64(void* const* buffers, const int64_t* arguments);

// f32[rows, k * (k - 1) / 2], for each pair of classes the probability of the first -> (f32[rows,
// k] the probability of each class, f32[k + 1, k] scratch). Arguments: rows, k.
void SylviteCouplePairs(void* const* buffers, const int64_t* arguments);
}
