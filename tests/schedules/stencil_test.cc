#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using StencilTest = DifferentialTest;

constexpr std::string_view kPools = R"(
  symbols b=0..2, h=1..6, w=1..40, c
  graph(%special: f32[b,h,w,c], %x: f32[b,h,w,c]) {
    %largest = window(%special) combine=max taps=[3,2] strides=[2,2] dilations=[1,1] before=[1,0] extents=[(h+1)/2,(w+1)/2]
    %sums = window(%x) combine=add taps=[h,3] strides=[1,1] dilations=[1,2] before=[0,2] extents=[1,w]
    return %largest, %sums
  })";

TEST_P(StencilTest, DynamicPools) { CheckDynamic(kPools); }

TEST_P(StencilTest, StaticPools) {
  CheckStatic(kPools, {{"b", 1}, {"h", 1}, {"w", 1}, {"c", 1}});
  CheckStatic(kPools, {{"b", 2}, {"h", 5}, {"w", 11}, {"c", lanes() - 1}});
  CheckStatic(kPools, {{"b", 1}, {"h", 4}, {"w", 2}, {"c", 2 * lanes() + 1}});
}

TEST_P(StencilTest, PoolOfAnInputThatMayBeEmpty) {
  CheckDynamic(R"(
    symbols w
    graph(%x: i8[1,w,5]) {
      %y = window(%x) combine=max taps=[2] strides=[1] dilations=[1] before=[1] extents=[w+1]
      return %y
    })");
}

TEST_P(StencilTest, Depthwise) {
  auto text = [](int64_t channels) {
    return std::format(R"(
      symbols h=1..40, w=1..40
      graph(%x: f32[1,h,w,{0}], %weights: f32[3,3,1,{0}], %taps: f32[1,5,1,{0}]) {{
        %same = conv(%x, %weights) strides=[1,1] dilations=[1,1] before=[1,1] extents=[h,w] groups={0}
        %y = map(%same, %x) fn=max
        %z = conv(%x, %taps) strides=[2,2] dilations=[1,1] before=[0,2] extents=[(h+1)/2,(w+1)/2] groups={0}
        return %y, %z
      }})",
                       channels);
  };
  CheckDynamic(text(lanes() + 1));
  CheckStatic(text(lanes() - 1), {{"h", 3}, {"w", 7}});
  CheckStatic(text(lanes()), {{"h", 1}, {"w", 1}});
  CheckStatic(text(33), {{"h", 31}, {"w", 29}});  // Large enough for threads.
}

TEST_P(StencilTest, LargeWindows) {
  constexpr std::string_view kText = R"(
    symbols w=1..40
    graph(%special: f32[1,5,w,9], %weights: f32[4,7,1,9]) {
      %y = conv(%special, %weights) strides=[1,1] dilations=[2,1] before=[3,3] extents=[5,w] groups=9
      return %y
    })";
  Check(kText, {}, {{{"w", 1}}, {{"w", 7}}, {{"w", 8}}, {{"w", 21}}});
  CheckStatic(kText, {{"w", 17}});
}

// The last tile of a row has no padding to fall back on.
TEST_P(StencilTest, RowsThatAreShorterThanTheTile) {
  constexpr std::string_view kText = R"(
    graph(%x: f32[1,2,5,4], %weights: f32[1,3,1,4]) {
      %y = conv(%x, %weights) strides=[1,1] dilations=[1,1] before=[0,0] extents=[2,3] groups=4
      return %y
    })";
  Check(kText, {}, {{}}, /*moves=*/1, "stencil pixels=8");
}

TEST_P(StencilTest, NarrowGroups) {
  const auto text = [](int64_t members, int64_t times, int stride) {
    return std::format(R"(
      symbols w=1..40
      graph(%special: f32[1,3,w,{1}], %weights: f32[3,3,{0},{2}]) {{
        %y = conv(%special, %weights) strides=[1,{3}] dilations=[1,1] before=[1,1] extents=[3,(w+{3}-1)/{3}] groups=11
        return %y
      }})",
                       members, 11 * members, 11 * members * times, stride);
  };
  CheckStatic(text(lanes() / 2, 1, 1), {{"w", 7}});
  CheckStatic(text(3, 1, 2), {{"w", 1}});
  CheckStatic(text(1, 2, 1), {{"w", 9}});
  Check(text(2, 2, 1), {}, {{{"w", 2}}, {{"w", 19}}}, /*moves=*/2);
}

TEST_P(StencilTest, OnlyOneRowMeetsNoPadding) {
  CheckStatic(R"(
    graph(%x: f32[3,2,2,2], %weights: f32[2,2,1,2]) {
      %y = conv(%x, %weights) strides=[1,1] dilations=[1,1] before=[1,1] extents=[3,2] groups=2
      return %y
    })");
}

// LLVM knows that padding is 0 and that a whole number is finite, and would fold their product.
TEST_P(StencilTest, DepthwiseOfWholeNumbers) {
  Check(R"(
    symbols n, w=1..2147483647
    graph(%x: i16[n,35,6,w], %taps: i16[35,1,1,3]) {
      %pixels = transpose(%x) order=[0,2,3,1]
      %image = cast(%pixels) to=f32
      %turned = transpose(%taps) order=[2,3,1,0]
      %kernel = cast(%turned) to=f32
      %y = conv(%image, %kernel) strides=[1,1] dilations=[1,1] before=[0,1] extents=[6,w] groups=35
      return %y
    })",
        {}, {{{"n", 2}, {"w", 5}}});
}

// Its loop has hundreds of loads, one for each lane.
TEST_P(StencilTest, DepthwiseOfAChannelsFirstInput) {
  CheckDynamic(R"(
    symbols n=0..3
    graph(%x: i16[n,16,12,6], %weights: f32[4,1,1,16]) {
      %pixels = transpose(%x) order=[0,2,3,1]
      %image = cast(%pixels) to=f32
      %y = conv(%image, %weights) strides=[3,1] dilations=[1,1] before=[0,0] extents=[3,6] groups=16
      return %y
    })");
}

SYLVITE_ON_EACH_TARGET(StencilTest);

}  // namespace
}  // namespace sylvite
