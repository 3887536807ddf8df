#include "driver/data/compare.h"

#include <gtest/gtest.h>

#include <cmath>

namespace sylvite {
namespace {

Tensor Row(const std::vector<double>& values) {
  return Tensor::FromDoubles(DType::kF32, {1, std::ssize(values)}, values);
}

TEST(Compare, SaysWhereTensorsFirstDiffer) {
  EXPECT_EQ(FindDifference(Row({1000.5, 2, 3}), Row({1000, 4, 5}), {}),
            "at [0,1]: got 2, want 4 (2 of 3 elements differ)");
  EXPECT_EQ(FindDifference(Row({1}), Row({1, 1}), {}), "got f32[1,1], want f32[1,2]");
}

TEST(Compare, NoToleranceCoversWhatIsNotAFiniteFloat) {
  const Tolerance loose{.rtol = 10, .atol = 10};
  EXPECT_FALSE(FindDifference(Row({NAN, INFINITY}), Row({NAN, INFINITY}), loose));
  EXPECT_TRUE(FindDifference(Row({NAN}), Row({1}), loose));
  EXPECT_TRUE(FindDifference(Row({1}), Row({INFINITY}), loose));
  EXPECT_TRUE(FindDifference(Tensor::FromInts(DType::kI64, {}, {INT64_MAX}),
                             Tensor::FromInts(DType::kI64, {}, {INT64_MAX - 1}), loose));
}

TEST(Compare, BoundsTheNorm) {
  EXPECT_FALSE(FindDifference(Row({3, 5}), Row({3, 4}), {.atol = 1, .l2 = 0.21}));
  EXPECT_TRUE(FindDifference(Row({3, 5}), Row({3, 4}), {.atol = 1, .l2 = 0.19}));
}

}  // namespace
}  // namespace sylvite
