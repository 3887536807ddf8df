#include <gmock/gmock.h>

#include <array>
#include <format>
#include <regex>

#include "driver/compile.h"
#include "ir/passes/passes.h"
#include "ir/text.h"
#include "schedule/kernels.h"
#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using ContractionTest = DifferentialTest;

// With `rhs` as "weights", the right operand is a constant and gets packed.
std::string Dense(std::string_view rhs, std::string_view type = "f32") {
  return std::format(R"(
    symbols m, k, n
    graph(%x: {1}[m,k], %{0}: {1}[k,n], %bias: {1}[1,n], %residual: {1}[m,n]) {{
      %product = matmul(%x, %{0})
      %biases = broadcast(%bias) shape=[m,n]
      %biased = map(%product, %biases) fn=add
      %y = map(%biased, %residual) fn=max
      return %y
    }})",
                     rhs, type);
}

TEST_P(ContractionTest, DynamicMatMul) { CheckDynamic(Dense("rhs")); }

TEST_P(ContractionTest, StaticMatMul) {
  for (const std::string_view rhs : {"weights", "rhs"}) {
    CheckStatic(Dense(rhs), {{"m", 1}, {"k", 1}, {"n", 1}});
    CheckStatic(Dense(rhs), {{"m", 13}, {"k", 9}, {"n", lanes() - 1}});
    CheckStatic(Dense(rhs), {{"m", 7}, {"k", 16}, {"n", 5 * lanes() + 1}});
    CheckStatic(Dense(rhs), {{"m", 2}, {"k", 5}, {"n", 2 * lanes()}});
    CheckStatic(Dense(rhs), {{"m", 3}, {"k", 0}, {"n", lanes() + 1}});
  }
}

TEST_P(ContractionTest, PackedWeightsWithDynamicRows) {
  Check(Dense("weights"), {{"k", 11}, {"n", 3 * lanes() + 1}},
        {{{"m", 0}}, {{"m", 1}}, {{"m", 3}}, {{"m", 8}}, {{"m", 29}}});
}

TEST_P(ContractionTest, EmptyWeights) {
  Check(R"(
    symbols m
    graph(%x: f32[1,m,16,16], %rows: f32[m,4], %bytes: u8[m,8], %weights: f32[4,0],
          %weights_bytes: i8[8,0], %weights_square: f32[3,3,16,0]) {
      %a = matmul(%rows, %weights)
      %wide = cast(%bytes) to=i32
      %wide_weights = cast(%weights_bytes) to=i32
      %b = matmul(%wide, %wide_weights)
      %c = conv(%x, %weights_square) strides=[1,1] dilations=[1,1] before=[1,1] extents=[m,16] groups=1
      return %a, %b, %c
    })",
        {}, {{{"m", 0}}, {{"m", 5}}});
}

TEST_P(ContractionTest, BlocksOfRowsOnSeveralThreads) {
  CheckStatic(Dense("weights"), {{"m", 75}, {"k", 2048}, {"n", 24}});
  Check(Dense("rhs"), {{"k", 2048}}, {{{"m", 75}, {"n", 19}}});
}

TEST_P(ContractionTest, LargeOperandsThatAreNotConstant) {
  CheckStatic(Dense("rhs"), {{"m", 19}, {"k", 64}, {"n", 1100}});
  CheckStatic(Dense("rhs"), {{"m", 24}, {"k", 50}, {"n", 2 * lanes()}});
}

TEST_P(ContractionTest, ATileTallerThanTheMatrix) {
  Check(Dense("weights"), {{"m", 3}, {"k", 7}, {"n", 5}}, {{}}, /*moves=*/1, "contraction rows=5");
}

TEST_P(ContractionTest, OtherTypes) {
  CheckStatic(Dense("weights", "f64"), {{"m", 5}, {"k", 7}, {"n", lanes() + 1}});
  CheckStatic(Dense("rhs", "i32"), {{"m", 5}, {"k", 7}, {"n", lanes() + 1}});
}

TEST_P(ContractionTest, NarrowIntegers) {
  constexpr std::string_view kText = R"(
    symbols m, k, n
    graph(%special: u8[m,k], %weights: i8[k,n]) {
      %wide = cast(%special) to=i32
      %wide_weights = cast(%weights) to=i32
      %sums = matmul(%wide, %wide_weights)
      %y = cast(%sums) to=i16
      return %y
    })";
  CheckStatic(kText, {{"m", 53}, {"k", 600}, {"n", 6 * lanes()}});
  CheckStatic(kText, {{"m", 3}, {"k", 7}, {"n", lanes() + 1}});
  Check(kText, {{"k", 6}, {"n", 3 * lanes() + 1}}, {{{"m", 1}}, {{"m", 13}}});
}

// Large weights rule out x86's form for four terms, and either sign of byte may need flipping.
TEST_P(ContractionTest, BytesLessAZeroPoint) {
  for (const auto& [type, weights] : {std::pair("u8", "weights_special"), {"i8", "weights"}}) {
    CheckStatic(std::format(R"(
      graph(%special: {0}[1,6,5,16], %zero: {0}[1,1,1,1], %{1}: i8[3,2,16,{2}]) {{
        %wide = cast(%special) to=i32
        %wide_zero = cast(%zero) to=i32
        %zeros = broadcast(%wide_zero) shape=[1,6,5,16]
        %x = map(%wide, %zeros) fn=sub
        %w = cast(%{1}) to=i32
        %y = conv(%x, %w) strides=[1,1] dilations=[1,1] before=[1,1] extents=[6,5] groups=1
        return %y
      }})",
                            type, weights, 2 * lanes() + 1));
  }
}

// No CPU has this instruction, so it shows that a row of the table is all that a new one needs.
TEST_P(ContractionTest, AnInstructionOfEightTerms) {
  Dot eight = target_.isa.float_dot();
  eight.name = "made-up";
  eight.left = eight.right = DType::kI8;
  eight.sum = DType::kI32;
  eight.terms = 8;
  const std::array dots = {target_.isa.float_dot(), eight};
  target_.isa.dots = dots;
  constexpr std::string_view kText = R"(
    graph(%special: u8[m,48]) {
      %weights = constant value=i8[48,19]{-128}
      %wide = cast(%special) to=i32
      %wide_weights = cast(%weights) to=i32
      %y = matmul(%wide, %wide_weights)
      return %y
    })";
  ASSERT_THAT(
      ScheduleKernels(RunPasses(Parse(kText), {.dots = dots}), target_).jobs.back().description,
      testing::HasSubstr("packed by 8"));
  Check(R"(
    graph(%special: u8[1,5,w,16], %weights_special: i8[3,2,16,19]) {
      %x = cast(%special) to=i32
      %w = cast(%weights_special) to=i32
      %y = conv(%x, %w) strides=[1,1] dilations=[1,1] before=[1,1] extents=[5,w] groups=1
      return %y
    })",
        {}, {{{"w", 1}}, {{"w", 7}}});
}

TEST_P(ContractionTest, KernelsWithDifferentTilesShareOneCopyOfAMatrix) {
  constexpr std::string_view kText = R"(
    graph(%one: TYPE[1,40], %many: TYPE[128,40], %weights: TYPE[40,n]) {
      %right = cast(%weights) to=SUM
      %wide_one = cast(%one) to=SUM
      %wide_many = cast(%many) to=SUM
      %a = matmul(%wide_one, %right)
      %b = matmul(%wide_many, %right)
      return %a, %b
    })";
  for (const auto& [type, sum, bytes] : {std::tuple("f32", "f32", 4), {"i8", "i32", 1}}) {
    const std::string text = std::regex_replace(
        std::regex_replace(std::string(kText), std::regex("TYPE"), type), std::regex("SUM"), sum);
    const Extents extents = {{"n", 33 * lanes() - 1}};
    CheckStatic(text, extents);
    EXPECT_LT(MeasureMemory(Load(text, extents, 1), {.target = &target_}).weight_bytes,
              40 * extents.at("n") * bytes * 3 / 2);
  }
}

TEST_P(ContractionTest, ConvsOfNarrowIntegers) {
  CheckStatic(R"(
    graph(%special: i8[1,6,5,10], %weights: i8[3,3,10,9], %weights_depthwise: i8[3,3,1,10]) {
      %x = cast(%special) to=i32
      %dense = cast(%weights) to=i32
      %depthwise = cast(%weights_depthwise) to=i32
      %a = conv(%x, %dense) strides=[1,1] dilations=[1,1] before=[1,1] extents=[6,5] groups=1
      %b = conv(%x, %depthwise) strides=[1,1] dilations=[1,1] before=[1,1] extents=[6,5] groups=10
      return %a, %b
    })");
}

TEST_P(ContractionTest, AttentionInTiles) {
  Check(R"(
    symbols s
    graph(%q: f32[2,s,4], %k: f32[2,s,4]) {
      %keys = transpose(%k) order=[0,2,1]
      %scores = matmul(%q, %keys)
      %top = reduce(%scores) combine=max axis=2
      %tops = broadcast(%top) shape=[2,s,s]
      %shares = map(%scores, %tops) fn=sub
      %y = matmul(%shares, %k)
      return %y
    })",
        {}, {{{"s", 0}}, {{"s", 5}}, {{"s", 145}}});
}

TEST_P(ContractionTest, BatchesThroughTransposes) {
  CheckDynamic(R"(
    symbols b=0..2, s
    graph(%q: f32[b,s,3,8], %k: f32[b,s,3,8], %weights: f32[1,3,8,5]) {
      %queries = transpose(%q) order=[0,2,1,3]
      %keys = transpose(%k) order=[0,2,3,1]
      %scores = matmul(%queries, %keys)
      %mixed = matmul(%scores, %queries)
      %y = transpose(%mixed) order=[0,2,1,3]
      %each = broadcast(%weights) shape=[b,3,8,5]
      %z = matmul(%queries, %each)
      return %y, %z
    })");
}

TEST_P(ContractionTest, DynamicConv) {
  CheckDynamic(R"(
    symbols b=0..2, h=0..9, w
    graph(%x: f32[b,h,w,3], %weights: f32[3,3,3,10]) {
      %y = conv(%x, %weights) strides=[2,1] dilations=[1,2] before=[1,2] extents=[(h+1)/2,w] groups=1
      return %y
    })");
}

TEST_P(ContractionTest, StaticConvs) {
  CheckStatic(R"(
    graph(%x: f32[2,7,5,6], %weights: f32[1,1,6,17], %weights_grouped: f32[3,2,2,9],
          %weights_multiplier: f32[3,3,1,12], %taps: f32[2,3,6,5], %line: f32[1,23,4],
          %weights_line: f32[5,4,8], %cube: f32[1,4,3,5,2], %weights_cube: f32[2,2,3,2,3]) {
      %a = conv(%x, %weights) strides=[2,2] dilations=[1,1] before=[0,0] extents=[4,3] groups=1
      %b = conv(%x, %weights_grouped) strides=[1,1] dilations=[1,1] before=[1,0] extents=[7,5] groups=3
      %c = conv(%x, %weights_multiplier) strides=[1,1] dilations=[1,1] before=[1,1] extents=[7,5] groups=6
      %d = conv(%x, %taps) strides=[1,1] dilations=[1,1] before=[0,0] extents=[6,3] groups=1
      %e = conv(%line, %weights_line) strides=[3] dilations=[2] before=[4] extents=[8] groups=1
      %f = conv(%cube, %weights_cube) strides=[1,1,1] dilations=[1,1,1] before=[0,1,1] extents=[3,3,5] groups=1
      %both = concat(%b, %c) axis=3
      return %a, %both, %d, %e, %f
    })");
}

SYLVITE_ON_EACH_TARGET(ContractionTest);

}  // namespace
}  // namespace sylvite
