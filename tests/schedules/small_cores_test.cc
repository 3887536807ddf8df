// A few kernels of floats from each family, on the targets that the other suites leave out.

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using SmallCoreTest = DifferentialTest;

// A row of the tile has four floats, of which three are loaded.
TEST_P(SmallCoreTest, ProductOfThreeColumns) {
  Check(R"(
    symbols n
    graph(%x: f32[n,16], %weights: f32[16,3], %weights_bias: f32[1,3]) {
      %product = matmul(%x, %weights)
      %bias = broadcast(%weights_bias) shape=[n,3]
      %y = map(%product, %bias) fn=add
      return %y
    })",
        {}, {{{"n", 2}}, {{"n", 11}}});
  CheckStatic(R"(
    graph(%x: f32[2,4], %w: f32[4,3], %scale: f32[1,1]) {
      %product = matmul(%x, %w)
      %scales = broadcast(%scale) shape=[2,3]
      %scaled = map(%product, %scales) fn=mul
      %y = cast(%scaled) to=i8
      return %y
    })");
}

TEST_P(SmallCoreTest, InterleavesWideElements) {
  CheckStatic(R"(
    graph(%x: f64[3,32], %n: i64[2,9]) {
      %y = transpose(%x) order=[1,0]
      %m = transpose(%n) order=[1,0]
      return %y, %m
    })");
}

// Its block goes through the stack, which is less aligned than Halide thinks.
TEST_P(SmallCoreTest, TransposesInRegisters) {
  CheckStatic(R"(
    graph(%x: f32[5,5,32], %line: f32[1,40,3], %weights: f32[3,3,2]) {
      %y = transpose(%x) order=[0,2,1]
      %z = conv(%line, %weights) strides=[1] dilations=[1] before=[1] extents=[40] groups=1 padding=0
      return %y, %z
    })");
}

TEST_P(SmallCoreTest, WindowsAndRows) {
  Check(R"(
    symbols w=1..40
    graph(%x: f32[1,5,w,7], %weights: f32[3,3,1,7], %weights_dense: f32[2,2,7,5]) {
      %blurred = conv(%x, %weights) strides=[1,1] dilations=[1,1] before=[1,1] extents=[5,w] groups=7
      %mixed = conv(%blurred, %weights_dense) strides=[1,1] dilations=[1,1] before=[0,1] extents=[4,w] groups=1
      %pooled = window(%mixed) combine=max taps=[2,2] strides=[2,1] dilations=[1,1] before=[0,1] extents=[2,w]
      %y = reduce(%pooled) combine=add axis=3
      return %y
    })",
        {}, {{{"w", 9}}});
}

INSTANTIATE_TEST_SUITE_P(On, SmallCoreTest, testing::ValuesIn(SmallTargets()), TargetTestName);

}  // namespace
}  // namespace sylvite
