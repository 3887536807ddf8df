#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>
#include <numeric>

#include "ir/evaluate.h"
#include "ir/passes/passes.h"
#include "ir/text.h"

namespace sylvite {
namespace {

// The first scale makes ties, and the others come near them.
TEST(Estimate, QuantisesEverySumAsTheFloatsDo) {
  std::vector<int64_t> sums(1 << 16);
  std::iota(sums.begin(), sums.end(), INT16_MIN);
  const std::vector inputs = {Tensor::FromInts(DType::kI16, {1 << 16}, sums)};
  for (const double scale : {0.0078125, 0.0041666667, 0.01, 0.3}) {
    const std::string text = std::format(R"(
      graph(%sums: i16[65536]) {{
        %floats = cast(%sums) to=f32
        %one_scale = constant value=f32[1]{{{}}}
        %scale = broadcast(%one_scale) shape=[65536]
        %steps = map(%floats, %scale) fn=mul
        %one_least = constant value=f32[1]{{-77}}
        %least = broadcast(%one_least) shape=[65536]
        %one_most = constant value=f32[1]{{178}}
        %most = broadcast(%one_most) shape=[65536]
        %one_shifter = constant value=f32[1]{{12582912}}
        %shifter = broadcast(%one_shifter) shape=[65536]
        %one_zero = constant value=i32[1]{{77}}
        %zero = broadcast(%one_zero) shape=[65536]
        %is_above = map(%least, %steps) fn=lt
        %raised = map(%is_above, %steps, %least) fn=select
        %is_below = map(%raised, %most) fn=lt
        %clamped = map(%is_below, %raised, %most) fn=select
        %rounded = map(%clamped, %shifter) fn=add
        %whole = bitcast(%rounded) to=i32
        %moved = map(%whole, %zero) fn=add
        %y = cast(%moved) to=u8
        return %y
      }})",
                                         scale);
    const Graph estimated = RunPasses(Parse(text), {.has_floats = false});
    EXPECT_THAT(Print(estimated), testing::HasSubstr("fn=mul_high"));
    EXPECT_TRUE(Evaluate(estimated, inputs) == Evaluate(Parse(text), inputs)) << scale;
  }
}

}  // namespace
}  // namespace sylvite
