// The passes that change how a product is computed: what they choose, and the numbers.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <random>

#include "ir/evaluate.h"
#include "ir/passes/choose_products.h"
#include "ir/passes/narrow_products.h"
#include "ir/passes/settle_operands.h"
#include "ir/passes/testing.h"
#include "ir/passes/tile_attention.h"
#include "ir/passes/use_winograd.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::Not;

Remarks remarks;

// The reasons that passes have given since this was last called.
std::string TakeRemarks() {
  std::string text;
  for (const auto& [reason, origins] : std::exchange(remarks, {})) text += reason;
  return text;
}

Graph WithWinograd(const Graph& graph) { return UseWinograd(graph, remarks = {}); }
Graph InTiles(const Graph& graph) {
  return TileAttention(graph, /*saves_memory=*/false, remarks = {});
}

// With no `suffix` on their digits, the weights are whole numbers.
std::string Convolution(std::string_view size, int channels, int dilation = 1,
                        const std::string& suffix = ".3") {
  return std::format(R"(
    graph(%x: f32[2,{0},{0},{1}]) {{
      %w = constant value=f32[3,3,{1},{1}]{2}
      %y = conv(%x, %w) strides=[1,1] dilations=[{3},1] before=[1,2] extents=[{0},{0}] groups=1
      return %y
    }})",
                     size, channels, Elements(9 * channels * channels, 9, suffix), dilation);
}

TEST(UseWinograd, TakesLargerTilesForLargerImages) {
  EXPECT_THAT(Rewritten(WithWinograd, Convolution("19", 32), 3e-6), HasSubstr("f32[6,6,32,32]"));
  EXPECT_THAT(Rewritten(WithWinograd, Convolution("n", 32), 3e-6), HasSubstr("f32[6,6,32,32]"));
  EXPECT_THAT(Rewritten(WithWinograd, Convolution("6", 96), 1e-6), HasSubstr("f32[4,4,96,96]"));
}

TEST(UseWinograd, LeavesWhatItWouldNotSpeedUp) {
  for (const std::string& text :
       {Convolution("19", 8), Convolution("2", 32), Convolution("n", 32, /*dilation=*/2)}) {
    EXPECT_THAT(Rewritten(WithWinograd, text), Not(HasSubstr("winograd")));
  }
}

TEST(UseWinograd, LeavesWeightsThatCount) {
  for (const char* suffix : {"", ".5", ".125"}) {
    EXPECT_THAT(Rewritten(WithWinograd, Convolution("19", 32, 1, suffix)),
                Not(HasSubstr("winograd")));
    EXPECT_THAT(TakeRemarks(), HasSubstr("multiples of 1/256"));
  }
}

TEST(UseWinograd, ConfinesASpikeToTheWindowsThatHoldIt) {
  const Graph direct = Parse(Convolution("19", 32)), tiled = WithWinograd(direct);
  std::mt19937 random(1);
  Tensor image(DType::kF32, {2, 19, 19, 32});
  std::generate_n(image.mutable_data<float>(), image.count(),
                  [&] { return std::uniform_real_distribution<float>(-1, 1)(random); });
  // The bound of docs/design.md, for a tile whose peak is 32 and weights of under 10.
  constexpr double kBound = 8 * 0x1p-24 * 32 * (9 * 32 * 10);
  for (const float spike : {30.0F, 1e4F, -1e9F, -3.4e38F, INFINITY, NAN}) {
    image.mutable_data<float>()[(5 * 19 + 6) * 32] = spike;
    const Tensor want = Evaluate(direct, {image})[0], got = Evaluate(tiled, {image})[0];
    for (int64_t i = 0; i < want.count(); ++i) {
      const double a = got.DoubleAt(i), b = want.DoubleAt(i);
      if (a == b || (std::isnan(a) && std::isnan(b))) continue;
      ASSERT_NEAR(a, b, kBound) << "at " << i << ", with a spike of " << spike;
    }
  }
}

Dot IntegerDot(DType left, int terms, std::optional<int> weight_limit = {}) {
  return {.name = "dot",
          .left = left,
          .right = left == DType::kI16 ? left : DType::kI8,
          .sum = DType::kI32,
          .terms = terms,
          .weight_limit = weight_limit};
}

Graph NarrowFor(const Graph& graph, const std::vector<Dot>& dots) {
  return ChooseProducts(NarrowProducts(graph, remarks = {}), dots, /*winograd=*/true, remarks);
}

Graph NarrowForPairs(const Graph& graph) { return NarrowFor(graph, {IntegerDot(DType::kI16, 2)}); }

// The scale of the weights has the shape `scales`.
std::string Dequantized(int depth, std::string_view scales) {
  return std::format(R"(
    graph(%x: u8[m,{0}]) {{
      %zero = constant value=i32[1,1]{{131}}
      %zeros = broadcast(%zero) shape=[m,{0}]
      %wide = cast(%x) to=i32
      %centered = map(%wide, %zeros) fn=sub
      %floats = cast(%centered) to=f32
      %step = constant value=f32[1,1]{{0.3}}
      %steps = broadcast(%step) shape=[m,{0}]
      %left = map(%floats, %steps) fn=mul
      %w = constant value=i8[6,{0}]{1}
      %wide_w = cast(%w) to=i32
      %floats_w = cast(%wide_w) to=f32
      %scale = constant value=f32[{2}]{{0.1, 0.2, 0.7, 1.1, 1.3, 1.7}}
      %scales = broadcast(%scale) shape=[6,{0}]
      %scaled = map(%floats_w, %scales) fn=mul
      %right = transpose(%scaled) order=[1,0]
      %product = matmul(%left, %right)
      %out_steps = broadcast(%step) shape=[m,6]
      %y = map(%product, %out_steps) fn=div
      return %y
    }})",
                     depth, Elements(6 * depth, 127), scales);
}

TEST(NarrowProducts, MultipliesTheIntegersOfDequantizedOperands) {
  const std::string even = Rewritten(NarrowForPairs, Dequantized(8, "6,1"), 1e-6);
  EXPECT_THAT(even, testing::ContainsRegex(R"(matmul\([^)]*\) dot="dot" : i32)"));
  EXPECT_THAT(even, HasSubstr("i8[8,6]"));
  EXPECT_THAT(even, Not(HasSubstr("fn=div")));
  EXPECT_EQ(TakeRemarks(), "");
  // An odd depth gets a weight of zero, and a spare row to read on into.
  EXPECT_THAT(Rewritten(NarrowForPairs, Dequantized(7, "6,1"), 1e-6),
              testing::AllOf(HasSubstr("dot=\"dot\""), HasSubstr("i16[m+1,7]")));
  const auto without_instructions = [](const Graph& graph) { return NarrowFor(graph, {}); };
  EXPECT_THAT(Rewritten(without_instructions, Dequantized(7, "6,1"), 1e-6),
              testing::ContainsRegex(R"(matmul\([^)]*\) : f32)"));
  EXPECT_THAT(TakeRemarks(), HasSubstr("exact f32: the target has no instruction"));
}

TEST(NarrowProducts, LeavesAScaleThatVariesAlongTheSum) {
  EXPECT_THAT(Rewritten(NarrowForPairs, Dequantized(6, "1,6")), HasSubstr("fn=div"));
  EXPECT_THAT(TakeRemarks(), HasSubstr("left in f32: the scale of its right operand changes"));
}

TEST(NarrowProducts, UsesFloatsForIntegersOnlyWhereTheyAreExact) {
  auto product = [](int depth) {
    return Rewritten(NarrowForPairs, std::format(R"(
      graph(%a: u8[3,{0}], %b: u8[{0},2]) {{
        %wide_a = cast(%a) to=i32
        %wide_b = cast(%b) to=i32
        %y = matmul(%wide_a, %wide_b)
        return %y
      }})",
                                                 depth));
  };
  EXPECT_THAT(product(258), HasSubstr("f32"));
  EXPECT_THAT(product(259), Not(HasSubstr("f32")));
}

TEST(NarrowProducts, TakesWeightsThatAreChosenAtRunTime) {
  const std::string text = std::format(R"(
    graph(%a: u8[n,4]) {{
      %all = constant value=i8[4,12]{}
      %chosen = slice(%all) starts=[0,min(n,10)] steps=[1,1] shape=[4,2]
      %wide_a = cast(%a) to=i32
      %wide_b = cast(%chosen) to=i32
      %y = matmul(%wide_a, %wide_b)
      return %y
    }})",
                                       Elements(48, 127));
  EXPECT_THAT(Rewritten(NarrowForPairs, text), HasSubstr("i16[4,2]"));
}

TEST(NarrowProducts, KeepsTheOrderOfAnIntegerRescaling) {
  const std::string text = Rewritten(NarrowForPairs, R"(
    graph(%a: u8[3,300], %b: u8[300,2]) {
      %wide_a = cast(%a) to=i32
      %wide_b = cast(%b) to=i32
      %sums = matmul(%wide_a, %wide_b)
      %factor = constant value=i32[1,1]{3}
      %divisor = constant value=i32[1,1]{8}
      %factors = broadcast(%factor) shape=[3,2]
      %divisors = broadcast(%divisor) shape=[3,2]
      %scaled = map(%sums, %factors) fn=mul
      %y = map(%scaled, %divisors) fn=div
      return %y
    })");
  EXPECT_THAT(text, HasSubstr("fn=div"));
}

TEST(ChooseProducts, TakesTheZeroPointOffTheSumsWhereAnInstructionReadsBytes) {
  auto reads_bytes = [](const Dot& dot, int depth) {
    auto passes = [&](const Graph& graph) {
      return NarrowFor(graph, {dot, IntegerDot(DType::kI16, 2)});
    };
    const std::string text = Rewritten(passes, Dequantized(depth, "6,1"), 1e-6);
    return text.find("fn=sub") > text.find("matmul");
  };
  EXPECT_TRUE(reads_bytes(IntegerDot(DType::kU8, 4), 8));
  EXPECT_TRUE(reads_bytes(IntegerDot(DType::kI8, 8), 8));
  EXPECT_TRUE(reads_bytes(IntegerDot(DType::kU8, 4), 6));
  EXPECT_FALSE(reads_bytes(IntegerDot(DType::kU8, 4, /*weight_limit=*/64), 8));
  EXPECT_THAT(TakeRemarks(), HasSubstr("only for weights within 64 of zero"));
}

TEST(SkipZeroPoints, OnlyIfNothingCanWrap) {
  auto round_trip = [](int most) {
    return Rewritten(NarrowForPairs, std::format(R"(
      graph(%x: f32[64]) {{
        %least = constant value=f32[1]{{-3}}
        %most = constant value=f32[1]{{{}}}
        %shifter = constant value=f32[1]{{12582912}}
        %zero = constant value=i32[1]{{3}}
        %low = broadcast(%least) shape=[64]
        %high = broadcast(%most) shape=[64]
        %shifters = broadcast(%shifter) shape=[64]
        %zeros = broadcast(%zero) shape=[64]
        %above = map(%low, %x) fn=lt
        %raised = map(%above, %x, %low) fn=select
        %below = map(%raised, %high) fn=lt
        %clamped = map(%below, %raised, %high) fn=select
        %rounded = map(%clamped, %shifters) fn=add
        %bits = bitcast(%rounded) to=i32
        %moved = map(%bits, %zeros) fn=add
        %stored = cast(%moved) to=u8
        %wide = cast(%stored) to=i32
        %centered = map(%wide, %zeros) fn=sub
        %y = cast(%centered) to=i16
        return %y
      }})",
                                                 most));
  };
  EXPECT_THAT(round_trip(252), Not(HasSubstr("u8")));
  EXPECT_THAT(round_trip(253), HasSubstr("u8"));
}

std::string Attention(std::string_view length, std::string_view results = "%y") {
  return std::format(R"(
    graph(%q: f32[2,{0},2], %k: f32[2,{0},2], %mask: f32[1,{0},{0}]) {{
      %keys = transpose(%k) order=[0,2,1]
      %scores = matmul(%q, %keys)
      %masks = broadcast(%mask) shape=[2,{0},{0}]
      %masked = map(%scores, %masks) fn=add
      %top = reduce(%masked) combine=max axis=2
      %tops = broadcast(%top) shape=[2,{0},{0}]
      %shares = map(%masked, %tops) fn=sub
      %y = matmul(%shares, %k)
      return {1}
    }})",
                     length, results);
}

TEST(TileAttention, CutsLargeScoresByHeadsAndRows) {
  const auto leanly = [](const Graph& graph) {
    return TileAttention(graph, /*saves_memory=*/true, remarks);
  };
  EXPECT_THAT(Rewritten(leanly, Attention("513")), HasSubstr("f32[1,132,513]"));
  EXPECT_THAT(Rewritten(InTiles, Attention("513")), HasSubstr("f32[1,24,513]"));
  EXPECT_THAT(Rewritten(InTiles, Attention("n"), 0, /*run_time_extent=*/150), HasSubstr("loop"));
}

TEST(TileAttention, LeavesScoresThatAreSmallOrWanted) {
  EXPECT_THAT(Rewritten(InTiles, Attention("200")), Not(HasSubstr("loop")));
  EXPECT_EQ(TakeRemarks(), "");
  EXPECT_THAT(Rewritten(InTiles, Attention("n", "%y, %masked")), Not(HasSubstr("loop")));
  EXPECT_THAT(TakeRemarks(), HasSubstr("another node or an output reads them too"));
}

Graph Settled(const Graph& graph) { return SettleOperands(graph, /*with_images=*/true); }

TEST(SettleOperands, TransposesAnImageThatAWindowReadsOften) {
  const auto pool = [](int stride) {
    return std::format(R"(
      graph(%x: f32[1,8,9,9]) {{
        %image = transpose(%x) order=[0,2,3,1]
        %y = window(%image) combine=max taps=[3,3] strides=[{0},{0}] dilations=[1,1] before=[1,1] extents=[9/{0},9/{0}]
        return %y
      }})",
                       stride);
  };
  EXPECT_THAT(Rewritten(Settled, pool(1)), HasSubstr("insert"));
  EXPECT_THAT(Rewritten(Settled, pool(3)), Not(HasSubstr("insert")));
}

TEST(SettleOperands, TransposesKeysBeforeALoopOnly) {
  auto in_tiles = [](const Graph& graph) { return Settled(InTiles(graph)); };
  const std::string text = Rewritten(in_tiles, Attention("n"));
  EXPECT_LT(text.find("insert"), text.find("loop"));
  EXPECT_THAT(Rewritten(Settled, Attention("n")), Not(HasSubstr("insert")));
}

}  // namespace
}  // namespace sylvite
