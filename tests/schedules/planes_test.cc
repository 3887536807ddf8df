#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

// The attribute `padding` is what sends a convolution to this family, on any target.
using PlanesTest = DifferentialTest;

std::string Image(int inputs, int outputs, int taps, int stride) {
  return std::format(R"(
    symbols b=0..2, h=1..40, w=1..200
    graph(%special: f32[b,h,w,{0}], %weights: f32[3,{2},{0},{1}], %residual: f32[b,(h+{3}-1)/{3},(w+{3}-1)/{3},{1}]) {{
      %sums = conv(%special, %weights) strides=[{3},{3}] dilations=[1,1] before=[1,{2}/2] extents=[(h+{3}-1)/{3},(w+{3}-1)/{3}] groups=1 padding=0
      %y = map(%sums, %residual) fn=max
      return %y
    }})",
                     inputs, outputs, taps, stride);
}

TEST_P(PlanesTest, StaticImages) {
  CheckStatic(Image(19, 3, 3, 1), {{"b", 1}, {"h", 19}, {"w", 4 * lanes() + 3}});
  CheckStatic(Image(3, 6, 5, 2), {{"b", 2}, {"h", 5}, {"w", 3 * lanes()}});
  CheckStatic(Image(1, 1, 4, 3), {{"b", 1}, {"h", 1}, {"w", 5}});
}

TEST_P(PlanesTest, DynamicImages) { CheckDynamic(Image(6, 2, 3, 1)); }

TEST_P(PlanesTest, OtherSchedules) {
  Check(Image(5, 2, 3, 1), {{"b", 1}, {"h", 7}, {"w", 37}}, {{}}, /*moves=*/3);
}

TEST_P(PlanesTest, OneTapRunsOnAcrossRows) {
  Check(R"(
    symbols w=1..99
    graph(%x: f32[2,3,w,24], %weights: f32[1,1,24,3]) {
      %y = conv(%x, %weights) strides=[1,1] dilations=[1,1] before=[0,0] extents=[3,w] groups=1 padding=0
      return %y
    })",
        {}, {{{"w", 1}}, {{"w", 43}}});
}

TEST_P(PlanesTest, LinesAndVolumesThatAreChannelsFirst) {
  CheckStatic(R"(
    graph(%line: f32[2,3,150], %weights: f32[7,3,2], %volume: f32[1,2,4,5,21], %weights_3d: f32[2,3,3,2,1]) {
      %a = transpose(%line) order=[0,2,1]
      %y = conv(%a, %weights) strides=[2] dilations=[1] before=[3] extents=[75] groups=1 padding=0
      %b = transpose(%volume) order=[0,2,3,4,1]
      %z = conv(%b, %weights_3d) strides=[2,1,1] dilations=[1,1,1] before=[1,1,1] extents=[3,5,21] groups=1 padding=0
      return %y, %z
    })");
}

SYLVITE_ON_EACH_TARGET(PlanesTest);

}  // namespace
}  // namespace sylvite
