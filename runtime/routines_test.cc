#include "runtime/routines.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <random>
#include <vector>

#include "gtest/gtest.h"

namespace sylvite {
namespace {

using Longs = std::vector<int64_t>;
using Function = void (*)(void* const*, const int64_t*);

void Call(Function routine, const std::vector<void*>& buffers, const Longs& arguments) {
  routine(buffers.data(), arguments.data());
}

// Drawn from few enough values that there are ties, and with every byte in use.
template <typename Key>
std::vector<Key> RandomKeys(int64_t count, uint64_t values) {
  std::mt19937_64 random(count);
  std::vector<Key> keys(count);
  for (Key& key : keys) key = static_cast<Key>(random() % values * 0x9E3779B97F4A7C15);
  return keys;
}

template <typename Key>
void CheckLeast(Function least) {
  for (const int64_t n : {1, 9, 48, 49, 1000}) {
    std::vector<Key> keys = RandomKeys<Key>(n, n / 2 + 1);
    Longs order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](int64_t i) { return std::pair(keys[i], i); });
    for (const int64_t k : {int64_t{1}, n / 10, n - 1, n}) {
      const int64_t room = std::min(n, 2 * k + 1);
      Longs got(k);
      std::vector<Key> scratch(4 * room);
      Call(least, {keys.data(), got.data(), scratch.data()}, {n, 1, k, room});
      EXPECT_EQ(got, Longs(order.begin(), order.begin() + k)) << k << " of " << n;
    }
  }
}

TEST(Routines, LeastAgreesWithAStableSort) {
  CheckLeast<uint32_t>(SylviteLeast32);
  CheckLeast<uint64_t>(SylviteLeast64);
}

template <typename Key>
void CheckUnique(Function unique, int64_t n, int64_t width, bool sorted) {
  std::vector<Key> keys = RandomKeys<Key>(n * width, 7);
  std::map<std::vector<Key>, Longs> rows_with;
  for (int64_t row = 0; row < n; ++row) {
    rows_with[{keys.begin() + row * width, keys.begin() + (row + 1) * width}].push_back(row);
  }
  std::vector<Longs> groups;
  groups.reserve(rows_with.size());
  for (const auto& [key, rows] : rows_with) groups.push_back(rows);
  if (!sorted) std::ranges::sort(groups);

  Longs firsts(n), inverse(n), counts(n);
  std::vector<Key> scratch(4 * n);
  int64_t count = -1;
  Call(unique, {keys.data(), firsts.data(), inverse.data(), counts.data(), &count, scratch.data()},
       {n, width, sorted ? 1 : 0, 0});
  ASSERT_EQ(count, std::ssize(groups));
  for (int64_t i = 0; i < count; ++i) {
    EXPECT_EQ(firsts[i], groups[i][0]);
    EXPECT_EQ(counts[i], std::ssize(groups[i]));
    for (const int64_t row : groups[i]) EXPECT_EQ(inverse[row], i);
  }
}

TEST(Routines, UniqueAgreesWithAMap) {
  for (const int64_t n : {0, 1, 30, 700}) {
    for (const int64_t width : {0, 1, 3}) {
      for (const bool sorted : {false, true}) {
        CheckUnique<uint32_t>(SylviteUnique32, n, width, sorted);
        CheckUnique<uint64_t>(SylviteUnique64, n, width, sorted);
      }
    }
  }
}

TEST(Routines, AnyByteButZeroIsTrue) {
  std::vector<uint8_t> mask(27);
  mask[0] = 2;
  mask[23] = 128;
  mask[26] = 1;
  Longs positions(27);
  int64_t count = 0;
  Call(SylviteFindTrue, {mask.data(), positions.data(), &count}, {27});
  positions.resize(count);
  EXPECT_EQ(positions, (Longs{0, 23, 26}));
}

TEST(Routines, ScatterPassesOverRowsThatDoNotExist) {
  Longs data = {1, 2};
  Longs rows = {-1, 1, 2, INT64_MIN};
  Longs updates = {5, 6, 7, 8};
  Longs fenced(4);
  const std::vector<void*> buffers = {data.data(), rows.data(), updates.data(), &fenced[1]};
  Call(SylviteScatter, buffers, {2, 8, 4});
  EXPECT_EQ(fenced, (Longs{0, 1, 6, 0}));
  Call(SylviteCombineI64, buffers, {2, 1, 4, static_cast<int64_t>(Combiner::kMul)});
  EXPECT_EQ(fenced, (Longs{0, 1, 12, 0}));
}

TEST(Routines, SuppressLooksAtEveryKeptBox) {
  // Fifty boxes apart from each other, and then each again.
  constexpr int64_t kBoxes = 100;
  std::vector<float> boxes;
  Longs expected;
  for (int64_t i = 0; i < kBoxes; ++i) {
    boxes.insert(boxes.end(), {static_cast<float>(i % 50 * 2), 0, 1, 1});
    if (i < 50) expected.insert(expected.end(), {0, 0, i});
  }
  std::vector<float> scores(kBoxes);
  std::vector<uint32_t> keys(kBoxes), scratch(kBoxes * kWordsPerBox);
  float half = 0.5F;
  Longs selected(3 * kBoxes);
  int64_t count = 0;
  Call(SylviteSuppress,
       {boxes.data(), scores.data(), keys.data(), &half, &half, selected.data(), &count,
        scratch.data()},
       {kBoxes, 1, 1, kBoxes, 1, 0});
  selected.resize(3 * count);
  EXPECT_EQ(selected, expected);
}

}  // namespace
}  // namespace sylvite
