// Arithmetic in f16, in hardware and emulated.

#include <format>
#include <string>
#include <vector>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using PrecisionTest = DifferentialTest;

TEST_P(PrecisionTest, ElementwiseWorkRoundsEachStep) {
  CheckStatic(R"(
    graph(%special_a: f16[301], %special_b: f16[301], %c: f16[301]) {
      %product = map(%special_a, %special_b) fn=mul
      %sum = map(%product, %c) fn=add
      %quotient = map(%sum, %special_b) fn=div
      %most = map(%quotient, %special_a) fn=max
      %is_less = map(%most, %c) fn=lt
      %y = map(%is_less, %most, %product) fn=select
      return %y
    })");
}

// Rounding to f32 first would land on a tie here, which the exact sum lies beside.
TEST_P(PrecisionTest, AMultiplyAddRoundsOnce) {
  CheckStatic(R"(
    graph(%x: f16[1,1]) {
      %ones = constant value=f16[1,1]{1}
      %large = constant value=f16[1,1]{60000}
      %floor = map(%x, %large) fn=max
      %one = map(%floor, %ones) fn=min
      %rest = constant value=f16[1,1]{1.5}
      %left = concat(%one, %rest) axis=1
      %weights = constant value=f16[2,4]{0.0000001, -0.0000001, 0.0000001, -0.0000001,
                                         683, 683, 685, 685}
      %y = matmul(%left, %weights)
      return %y
    })");
}

TEST_P(PrecisionTest, ProductsOfOneStretchAndOfSeveral) {
  Check(R"(
    symbols m
    graph(%x: f16[m,200], %special: f16[5,7], %weights: f16[200,19], %right: f16[7,m]) {
      %y = matmul(%x, %weights)
      %z = matmul(%special, %right)
      return %y, %z
    })",
        {}, {{{"m", 1}}, {{"m", 11}}});
}

TEST_P(PrecisionTest, ConvolutionsAndWindows) {
  CheckStatic(R"(
    graph(%x: f16[1,5,6,24], %weights: f16[3,3,24,10], %weights_2: f16[3,3,1,10]) {
      %dense = conv(%x, %weights) strides=[1,1] dilations=[1,1] before=[1,1] extents=[5,6] groups=1
      %each = conv(%dense, %weights_2) strides=[1,1] dilations=[1,1] before=[1,1] extents=[5,6] groups=10
      %y = window(%each) combine=max taps=[2,2] strides=[2,2] dilations=[1,1] before=[1,0] extents=[3,3]
      return %y
    })");
}

TEST_P(PrecisionTest, WinogradsMethod) {
  for (const int channels : {20, 128}) {
    CheckStatic(std::format(R"(
      graph(%x: f16[1,5,4,{0}], %weights: f16[4,4,{0},17]) {{
        %y = winograd(%x, %weights) strides=[1,1] dilations=[1,1] before=[1,1] extents=[5,4]
        return %y
      }})",
                            channels));
  }
}

// Each way to compute them: both units, conversions in hardware, and nothing but integers.
std::vector<const Target*> Targets() {
  std::vector<const Target*> targets;
  for (const char* name :
       {"cortex-a76", "spacemit-x60", "x86-64-v3", "aarch64", "armv7", "rv64gcv"})
    targets.push_back(FindTarget(name));
  return targets;
}

INSTANTIATE_TEST_SUITE_P(On, PrecisionTest, testing::ValuesIn(Targets()), TargetTestName);

}  // namespace
}  // namespace sylvite
