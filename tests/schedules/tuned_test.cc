// Schedules that a file or the tuner may choose.

#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using TunedTest = DifferentialTest;

constexpr std::string_view kEachFamily = R"(
  symbols w=1..30
  graph(%x: f32[1,12,w,32], %weights: f32[6,6,32,32], %weights_depthwise: f32[3,3,1,32],
        %weights_dense: f32[1,1,32,41], %special: u8[w,48], %weights_bytes: i8[48,32]) {
    %a = winograd(%x, %weights) strides=[1,1] dilations=[1,1] before=[1,1] extents=[12,w]
        taps=f32[3,3,32,32]{0.3}
    %b = conv(%x, %weights_depthwise) strides=[1,1] dilations=[1,1] before=[1,1] extents=[12,w] groups=32
    %c = conv(%x, %weights_dense) strides=[1,1] dilations=[1,1] before=[0,0] extents=[12,w] groups=1
    %d = reduce(%x) combine=add axis=3
    %e = transpose(%x) order=[0,3,1,2]
    %left = cast(%special) to=i32
    %right = cast(%weights_bytes) to=i32
    %f = matmul(%left, %right)
    return %a, %b, %c, %d, %e, %f
  })";

TEST_P(TunedTest, NoScheduleChangesAResult) {
  Check(kEachFamily, {{"w", 13}}, {{}}, /*moves=*/4);
  Check(kEachFamily, {}, {{{"w", 1}}, {{"w", 19}}}, /*moves=*/6);
}

// Halide joins the four stores into one of 256 lanes.
TEST_P(TunedTest, InterleavesTheWidestVectors) {
  constexpr std::string_view kText = R"(
    graph(%x: i8[4,200]) {
      %y = transpose(%x) order=[1,0]
      return %y
    })";
  const int widest = GetParam()->isa.vector_bytes == 0 ? 1 : 64;
  Check(kText, {}, {{}}, /*moves=*/1,
        std::format("pointwise vectors=1x{} inner_axis=0 interleave=yes task_loop=0", widest));
}

SYLVITE_ON_EACH_TARGET(TunedTest);

}  // namespace
}  // namespace sylvite
