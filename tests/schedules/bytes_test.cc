#include <format>
#include <string>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using BytesTest = DifferentialTest;

// A 3x3 convolution of bytes less a zero point.
std::string Convolution(const char* type, const std::string& weights, int inputs, int outputs,
                        int groups = 1) {
  return std::format(R"(
    symbols h=1..99, w=1..99
    graph(%bits: {0}[1,h,w,{2}], %{1}: i8[3,3,{3},{4}]) {{
      %wide = cast(%bits) to=i32
      %zero = constant value=i32[1,1,1,1]{{77}}
      %zeros = broadcast(%zero) shape=[1,h,w,{2}]
      %x = map(%wide, %zeros) fn=sub
      %taps = cast(%{1}) to=i32
      %y = conv(%x, %taps) strides=[1,1] dilations=[1,1] before=[1,1] extents=[h,w] groups={5}
      return %y
    }})",
                     type, weights, inputs, inputs / groups, outputs, groups);
}

TEST_P(BytesTest, AnyNumberOfChannels) {
  CheckStatic(Convolution("i8", "weights_bits", 3, 9), {{"h", 3}, {"w", 5}});
  CheckStatic(Convolution("u8", "weights", 6, 4, /*groups=*/2), {{"h", 2}, {"w", 3}});
}

TEST_P(BytesTest, RowsOfAnInputThatEndOrLieApart) {
  Check(R"(
    symbols m
    graph(%bits: i8[m,13], %planes_bits: u8[16,m], %weights: i8[13,9], %weights_bits: i8[16,5]) {
      %a = cast(%bits) to=i32
      %v = cast(%weights) to=i32
      %y = matmul(%a, %v)
      %rows = transpose(%planes_bits) order=[1,0]
      %b = cast(%rows) to=i32
      %w = cast(%weights_bits) to=i32
      %z = matmul(%b, %w)
      return %y, %z
    })",
        {}, {{{"m", 0}}, {{"m", 1}}, {{"m", 7}}});
}

// Four weights of -64 that meet -128 would just overflow 16 bits.
TEST_P(BytesTest, TheGreatestSumsOfSixteenBits) {
  for (const int weight : {-63, -64, -128}) {
    CheckStatic(std::format(R"(
      graph(%special: i8[5,16]) {{
        %least = constant value=i8[5,16]{{-128}}
        %low = map(%special, %least) fn=min
        %x = cast(%low) to=i32
        %weights = constant value=i8[16,8]{{{}}}
        %w = cast(%weights) to=i32
        %y = matmul(%x, %w)
        return %y
      }})",
                            weight));
  }
}

TEST_P(BytesTest, DepthwisePaddingIsTheZeroPoint) {
  Check(Convolution("u8", "weights_bits", 11, 11, /*groups=*/11), {},
        {{{"h", 1}, {"w", 1}}, {{"h", 4}, {"w", 11}}});
}

// The scale makes ties, and the odd zero point must not change which way they go.
TEST_P(BytesTest, QuantisingSumsAroundATallWindow) {
  CheckStatic(R"(
    graph(%bits: i8[1,6,9,24], %weights_bits: i8[5,2,1,24], %weights: i32[1,1,1,24]) {
      %x = cast(%bits) to=i32
      %taps = cast(%weights_bits) to=i32
      %sums = conv(%x, %taps) strides=[1,2] dilations=[1,1] before=[2,0] extents=[6,4] groups=24
      %bias = broadcast(%weights) shape=[1,6,4,24]
      %biased = map(%sums, %bias) fn=add
      %floats = cast(%biased) to=f32
      %small = constant value=f32[1,1,1,1]{0.0078125}
      %scale = broadcast(%small) shape=[1,6,4,24]
      %steps = map(%floats, %scale) fn=mul
      %one_least = constant value=f32[1,1,1,1]{-77}
      %least = broadcast(%one_least) shape=[1,6,4,24]
      %one_most = constant value=f32[1,1,1,1]{178}
      %most = broadcast(%one_most) shape=[1,6,4,24]
      %one_shifter = constant value=f32[1,1,1,1]{12582912}
      %shifter = broadcast(%one_shifter) shape=[1,6,4,24]
      %one_zero = constant value=i32[1,1,1,1]{77}
      %zero = broadcast(%one_zero) shape=[1,6,4,24]
      %is_above = map(%least, %steps) fn=lt
      %raised = map(%is_above, %steps, %least) fn=select
      %is_below = map(%raised, %most) fn=lt
      %clamped = map(%is_below, %raised, %most) fn=select
      %rounded = map(%clamped, %shifter) fn=add
      %whole = bitcast(%rounded) to=i32
      %moved = map(%whole, %zero) fn=add
      %y = cast(%moved) to=u8
      return %y
    })");
}

TEST_P(BytesTest, WinogradIsExact) {
  CheckStatic(Convolution("u8", "weights_special", 20, 17), {{"h", 22}, {"w", 19}});
  CheckStatic(Convolution("i8", "weights_bits", 32, 32), {{"h", 6}, {"w", 6}});
}

TEST_P(BytesTest, ATableOfBytes) {
  Check(R"(
    symbols n
    graph(%bits: u8[n], %weights_bits: i8[256]) {
      %index = cast(%bits) to=i32
      %y = gather(%weights_bits, %index) axis=0
      return %y
    })",
        {}, {{{"n", 3}}, {{"n", 1000}}});
}

SYLVITE_ON_EACH_TARGET(BytesTest);
INSTANTIATE_TEST_SUITE_P(OnSmall, BytesTest, testing::ValuesIn(SmallTargets()), TargetTestName);

}  // namespace
}  // namespace sylvite
