#include "ir/half_sums.h"

#include <gtest/gtest.h>

namespace sylvite {
namespace {

TEST(HalfSums, AStretchIsALoopOfAModerateLength) {
  EXPECT_EQ(StretchOf({3, 3, 1}), 9);
  EXPECT_EQ(StretchOf({3, 3, 24}), 72);
  EXPECT_EQ(StretchOf({4096}), 64);
  EXPECT_EQ(StretchOf({257}), 0);
  EXPECT_EQ(StretchOf({Dim::Symbol("n", {1, 9})}), 0);
}

TEST(HalfSums, ALongSumDoesNotStall) {
  HalfSum plain(4096), stretched(64);
  for (int i = 0; i < 4096; ++i) {
    plain.Add(1, 1);
    stretched.Add(1, 1);
  }
  EXPECT_EQ(plain.total(), 2048);
  EXPECT_EQ(stretched.total(), 4096);
}

}  // namespace
}  // namespace sylvite
