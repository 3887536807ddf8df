// The passes that give a window less to do: what they choose, and the numbers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "ir/passes/choose_convolutions.h"
#include "ir/passes/testing.h"
#include "ir/passes/trim_windows.h"
#include "ir/passes/use_winograd.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::Not;

Graph WithWinograd(const Graph& graph) {
  Remarks remarks;
  return UseWinograd(graph, remarks);
}

struct Layer {
  int side = 12, inputs = 32, outputs = 32, taps = 3, dilation = 1, stride = 1, groups = 1;

  std::string Text() const {
    return std::format(R"(
      graph(%x: f32[2,{0},{0},{1}]) {{
        %w = constant value=f32[{3},{3},{9},{2}]{8}
        %y = conv(%x, %w) strides=[{5},{5}] dilations=[{4},{4}] before=[{6},{6}] extents=[{7},{7}] groups={10}
        return %y
      }})",
                       side, inputs, outputs, taps, dilation, stride, taps / 2 * dilation,
                       (side + stride - 1) / stride,
                       Elements(taps * taps * inputs / groups * outputs, 9, ".3"), inputs / groups,
                       groups);
  }
};

TEST(TrimWindows, DropsTapsThatMeetOnlyPadding) {
  EXPECT_THAT(Rewritten(TrimWindows, Layer{.dilation = 12}.Text()), HasSubstr("f32[1,1,32,32]"));
  EXPECT_THAT(Rewritten(TrimWindows, Layer{.dilation = 11}.Text()), HasSubstr("f32[3,3,32,32]"));
  EXPECT_THAT(Rewritten(TrimWindows, Layer{.side = 2, .taps = 7, .stride = 2, .groups = 32}.Text()),
              HasSubstr("f32[2,2,1,32]"));
}

TEST(TrimWindows, FoldsALargeWindowOneAxisAtATime) {
  const auto pool = [](std::string_view combine, int taps) {
    return std::format(R"(
      graph(%x: f32[1,n,20,3]) {{
        %y = window(%x) combine={0} taps=[{1},{1}] strides=[1,2] dilations=[1,1] before=[2,1] extents=[n,10]
        return %y
      }})",
                       combine, taps);
  };
  EXPECT_THAT(Rewritten(TrimWindows, pool("max", 7)), HasSubstr("taps=[1,7]"));
  EXPECT_THAT(Rewritten(TrimWindows, pool("add", 7), 1e-6), HasSubstr("taps=[7,1]"));
  EXPECT_THAT(Rewritten(TrimWindows, pool("max", 3)), HasSubstr("taps=[3,3]"));
}

TEST(SplitTaps, MultipliesOnlyWhatLiesInside) {
  for (const int stride : {1, 2}) {
    const std::string text =
        Rewritten(SplitTaps, Layer{.dilation = 9, .stride = stride}.Text(), 1e-6);
    EXPECT_THAT(text, Not(HasSubstr("f32[3,3,32,32]")));
  }
  EXPECT_THAT(Rewritten(SplitTaps, Layer{.dilation = 2}.Text()), HasSubstr("f32[3,3,32,32]"));
}

TEST(SplitTaps, ServesImagesOfAnySize) {
  const std::string text = std::format(R"(
    graph(%x: f32[1,n,n,64]) {{
      %w = constant value=f32[3,3,64,2]{}
      %y = conv(%x, %w) strides=[1,1] dilations=[24,24] before=[24,24] extents=[n,n] groups=1
      return %y
    }})",
                                       Elements(9 * 64 * 2, 9, ".3"));
  for (const int side : {1, 24, 25, 50})
    EXPECT_THAT(Rewritten(SplitTaps, text, 1e-6, side), Not(HasSubstr("conv")));
}

TEST(UseWinograd, TakesOtherSquareWindows) {
  EXPECT_THAT(Rewritten(WithWinograd, Layer{.inputs = 64, .outputs = 64, .taps = 2}.Text(), 1e-6),
              HasSubstr("f32[4,4,64,64]"));
  for (const int taps : {4, 5}) {
    EXPECT_THAT(Rewritten(WithWinograd, Layer{.taps = taps}.Text(), 3e-6),
                HasSubstr("f32[6,6,32,32]"));
  }
  EXPECT_THAT(Rewritten(WithWinograd, Layer{.taps = 7}.Text()), Not(HasSubstr("winograd")));
}

TEST(UseWinograd, LaysADilatedImageOutAsAMosaic) {
  EXPECT_THAT(Rewritten(WithWinograd,
                        Layer{.side = 20, .inputs = 48, .outputs = 48, .dilation = 3}.Text(), 3e-6),
              HasSubstr("extents=[22,22]"));
}

TEST(UseWinograd, StacksTheSlicesOfAVolume) {
  const std::string text = std::format(R"(
    graph(%x: f32[2,5,16,16,16]) {{
      %w = constant value=f32[3,3,3,16,32]{}
      %y = conv(%x, %w) strides=[2,1,1] dilations=[1,1,1] before=[1,1,1] extents=[3,16,16] groups=1
      return %y
    }})",
                                       Elements(27 * 16 * 32, 9, ".3"));
  EXPECT_THAT(Rewritten(WithWinograd, text, 3e-6), HasSubstr("f32[6,6,48,32]"));
}

TEST(ChooseConvolutions, ActsWhereLanesWouldBeWasted) {
  const auto chosen = [](const Layer& layer, int lanes) {
    return Rewritten([&](const Graph& graph) { return ChooseConvolutions(graph, {lanes, true}); },
                     layer.Text());
  };
  EXPECT_THAT(chosen({.side = 32, .inputs = 8, .outputs = 4}, 16), HasSubstr("padding=0"));
  EXPECT_THAT(chosen({.side = 32, .inputs = 8, .outputs = 4}, 4), Not(HasSubstr("padding=0")));
  EXPECT_THAT(chosen({.side = 5, .inputs = 8, .outputs = 4}, 16), Not(HasSubstr("padding=0")));
  EXPECT_THAT(chosen({.groups = 8}, 16), HasSubstr("padding=0"));
  EXPECT_THAT(chosen({.groups = 2}, 16), Not(HasSubstr("padding=0")));
  EXPECT_THAT(chosen({.inputs = 8, .groups = 4}, 16), HasSubstr("groups=16"));
}

}  // namespace
}  // namespace sylvite
