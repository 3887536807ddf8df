#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using WinogradTest = DifferentialTest;

// The taps have nothing to do with the weights, so the results show how each tile was summed.
// `pixel` names the input that scales each pixel, and so makes spikes and holes.
std::string Filter(int side, int before, int64_t c, int64_t k, std::string_view pixel = "scale",
                   int64_t window = 3) {
  std::string taps;
  for (int64_t i = 0; i < window * window * c * k; ++i)
    taps += std::format("{}{}.25", i == 0 ? "" : ",", i * i % 23 - 11);
  return std::format(R"(
    symbols b=0..2, h=1..60, w=1..60
    graph(%x: f32[b,h,w,{2}], %{5}: f32[b,h,w,1], %weights: f32[{0},{0},{2},{3}], %residual: f32[b,h,w,{3}]) {{
      %squared = map(%{5}, %{5}) fn=mul
      %uneven = map(%squared, %squared) fn=mul
      %factor = broadcast(%uneven) shape=[b,h,w,{2}]
      %scaled = map(%x, %factor) fn=mul
      %filtered = winograd(%scaled, %weights) strides=[1,1] dilations=[1,1] before=[{1},1] extents=[h,w]
          taps=f32[{6},{6},{2},{3}]{{{4}}}
      %y = map(%filtered, %residual) fn=max
      return %y
    }})",
                     side, before, c, k, taps, pixel, window);
}

TEST_P(WinogradTest, StaticImages) {
  CheckStatic(Filter(6, 1, 40, 2 * lanes()), {{"b", 1}, {"h", 38}, {"w", 21}});
  CheckStatic(Filter(4, 0, 17, 5 * lanes() + 1, "special"), {{"b", 2}, {"h", 7}, {"w", 4}});
}

TEST_P(WinogradTest, OtherWindows) {
  CheckStatic(Filter(6, 2, 16, 17, "special", 5), {{"b", 1}, {"h", 9}, {"w", 11}});
  CheckStatic(Filter(4, 1, 17, 16, "scale", 2), {{"b", 1}, {"h", 7}, {"w", 8}});
}

TEST_P(WinogradTest, DynamicImages) {
  Check(Filter(6, 2, 19, 19), {},
        {{{"b", 0}, {"h", 3}, {"w", 3}},
         {{"b", 1}, {"h", 1}, {"w", 1}},
         {{"b", 2}, {"h", 8}, {"w", 5}},
         {{"b", 1}, {"h", 59}, {"w", 26}}});
}

SYLVITE_ON_EACH_TARGET(WinogradTest);

}  // namespace
}  // namespace sylvite
