#include "ir/tensor.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "support/error.h"

namespace sylvite {
namespace {

uint16_t BitsOf(DType dtype, double value) {
  return *Tensor::FromDoubles(dtype, {}, {value}).data<uint16_t>();
}

TEST(Tensor, RoundsToHalfPrecision) {
  EXPECT_EQ(BitsOf(DType::kF16, 1), 0x3c00);
  EXPECT_EQ(BitsOf(DType::kF16, -0.0), 0x8000);
  EXPECT_EQ(BitsOf(DType::kF16, 65519), 0x7bff);
  EXPECT_EQ(BitsOf(DType::kF16, 65520), 0x7c00);
  EXPECT_EQ(BitsOf(DType::kF16, 0x1p-25), 0);
  EXPECT_EQ(BitsOf(DType::kF16, 0x3p-25), 2);
  EXPECT_EQ(BitsOf(DType::kBF16, 257), 0x4380);
  EXPECT_EQ(BitsOf(DType::kBF16, 259), 0x4382);
  EXPECT_EQ(BitsOf(DType::kBF16, -1e300), 0xff80);
  EXPECT_EQ(Tensor::FromDoubles(DType::kF16, {}, {0.1}).DoubleAt(0), 0x666p-14);
}

TEST(Tensor, SameBitsMergesOnlyNaNs) {
  for (DType dtype : {DType::kF16, DType::kBF16, DType::kF32, DType::kF64}) {
    auto scalar = [&](double value) { return Tensor::FromDoubles(dtype, {}, {value}); };
    EXPECT_FALSE(scalar(NAN) == scalar(-NAN));
    EXPECT_TRUE(SameBits(scalar(NAN), scalar(-NAN)));
    EXPECT_FALSE(SameBits(scalar(0.0), scalar(-0.0)));
    EXPECT_FALSE(SameBits(scalar(NAN), scalar(HUGE_VAL)));
    EXPECT_FALSE(SameBits(scalar(1), scalar(1).Reshaped({1})));
  }
}

TEST(Tensor, StridedFollowsItsFormula) {
  std::vector<int64_t> numbers(30000);
  std::iota(numbers.begin(), numbers.end(), 0);
  Tensor source = Tensor::FromInts(DType::kI16, {30000}, numbers);
  std::mt19937 random(1);
  constexpr int64_t kExtents[] = {0, 1, 2, 3, 17, 33};
  constexpr int64_t kStrides[] = {0, 1, 1, -1, 2, 3, 17, -33, 51};
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<int64_t> extents, strides;
    for (int axis = 0; axis < trial % 5; ++axis) {
      extents.push_back(kExtents[random() % 6]);
      strides.push_back(kStrides[random() % 9]);
    }
    Tensor view = source.Strided(extents, strides, 15000);
    for (int64_t i = 0; i < view.count(); ++i) {
      int64_t expected = 15000, rest = i;
      for (size_t axis = extents.size(); axis-- > 0; rest /= extents[axis]) {
        expected += rest % extents[axis] * strides[axis];
      }
      ASSERT_EQ(view.data<int16_t>()[i], expected);
    }
  }
}

TEST(Tensor, RefusesToLeaveItsStorage) {
  Tensor tensor(DType::kF32, {4});
  EXPECT_THROW(tensor.Strided({3}, {2}, 0), InternalError);
  EXPECT_THROW(tensor.Strided({2}, {-1}, 0), InternalError);
  EXPECT_THROW(tensor.Reshaped({5}), InternalError);
  EXPECT_THROW(tensor.DoubleAt(4), InternalError);
  EXPECT_THROW(Tensor(DType::kF32, {kMaxDim, kMaxDim, kMaxDim}), InternalError);
}

}  // namespace
}  // namespace sylvite
