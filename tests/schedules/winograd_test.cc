#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using WinogradTest = DifferentialTest;

std::string Filter(int side, int before) {
  return std::format(R"(
    symbols b=0..2, h=1..60, w=1..60, c, k
    graph(%x: f32[b,h,w,c], %weights: f32[{0},{0},c,k], %residual: f32[b,h,w,k]) {{
      %filtered = winograd(%x, %weights) strides=[1,1] dilations=[1,1] before=[{1},1] extents=[h,w]
      %y = map(%filtered, %residual) fn=max
      return %y
    }})",
                     side, before);
}

TEST_P(WinogradTest, StaticImages) {
  CheckStatic(Filter(6, 1), {{"b", 1}, {"h", 38}, {"w", 21}, {"c", 40}, {"k", 2 * lanes()}});
  CheckStatic(Filter(4, 0), {{"b", 2}, {"h", 7}, {"w", 4}, {"c", 17}, {"k", 5 * lanes() + 1}});
}

TEST_P(WinogradTest, DynamicImages) {
  Check(Filter(6, 2), {{"c", 19}, {"k", 19}},
        {{{"b", 0}, {"h", 3}, {"w", 3}},
         {{"b", 1}, {"h", 1}, {"w", 1}},
         {{"b", 2}, {"h", 8}, {"w", 5}},
         {{"b", 1}, {"h", 59}, {"w", 26}}});
}

SYLVITE_ON_EACH_TARGET(WinogradTest);

}  // namespace
}  // namespace sylvite
