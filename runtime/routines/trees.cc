#include "runtime/ml_routines.h"

namespace sylvite {
namespace {

// Takes one row down kTreesInStep trees, with no branch that depends on a comparison.
template <typename T>
void Descend(const TreeNode<T>* nodes, const T* row, uint32_t (&places)[kTreesInStep]) {
  for (uint32_t moved = 1; moved != 0;) {
    moved = 0;
#pragma clang loop unroll(full)
    for (uint32_t& place : places) {
      const TreeNode<T>& node = nodes[place];
      const uint32_t next = node.next + !(row[node.feature] <= node.threshold);
      moved |= next ^ place;
      place = next;
    }
  }
}

template <typename T, bool kSums>
void Vote(void* const* buffers, const int64_t* arguments) {
  // These rows go down a few trees while those are in the cache.
  constexpr int64_t kRowsInBlock = 128;
  const auto* x = static_cast<const T*>(buffers[0]);
  const auto* nodes = static_cast<const TreeNode<T>*>(buffers[1]);
  const auto* votes = static_cast<const TreeVote<T>*>(buffers[2]);
  auto* scores = static_cast<T*>(buffers[3]);
  const int64_t rows = arguments[0];
  const int64_t features = arguments[1];
  const int64_t targets = arguments[2];
  const int64_t trees = arguments[3];

  for (int64_t i = 0; i < rows * targets; ++i) scores[i] = kSums ? 0 : -__builtin_inff();
  for (int64_t block = 0; block < rows; block += kRowsInBlock) {
    for (int64_t tree = 0; tree < trees; tree += kTreesInStep) {
      for (int64_t row = block; row < rows && row < block + kRowsInBlock; ++row) {
        uint32_t places[kTreesInStep];
        for (int64_t i = 0; i < kTreesInStep; ++i) places[i] = static_cast<uint32_t>(tree + i);
        Descend(nodes, x + row * features, places);
#pragma clang loop unroll(full)
        for (const uint32_t place : places) {
          for (const TreeVote<T>* vote = votes + nodes[place].first_vote;; ++vote) {
            T& score = scores[row * targets + vote->target];
            score = kSums ? score + vote->weight : score < vote->weight ? vote->weight : score;
            if (vote->is_last) break;
          }
        }
      }
    }
  }
}

template <typename T>
void Trees(void* const* buffers, const int64_t* arguments) {
  arguments[4] != 0 ? Vote<T, true>(buffers, arguments) : Vote<T, false>(buffers, arguments);
}

}  // namespace
}  // namespace sylvite

void SylviteTreesF32(void* const* buffers, const int64_t* arguments) {
  sylvite::Trees<float>(buffers, arguments);
}

void SylviteTreesF64(void* const* buffers, const int64_t* arguments) {
  sylvite::Trees<double>(buffers, arguments);
}
