#include "schedule/kernels.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "ir/passes/passes.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace sylvite {
namespace {

// Of a product, work along its rows that ends by dividing `last`, and another product.
bool WritesInPlace(std::string_view last, std::string_view results) {
  const Graph fused = RunPasses(Parse(std::format(R"(
    graph(%a: f32[8,8]) {{
      %scores = matmul(%a, %a)
      %top = reduce(%scores) combine=max axis=1
      %tops = broadcast(%top) shape=[8,8]
      %below = map(%scores, %tops) fn=sub
      %second = map(%below, %below) fn=mul
      %third = map(%second, %below) fn=mul
      %sum = reduce(%third) combine=add axis=1
      %sums = broadcast(%sum) shape=[8,8]
      %shares = map({}, %sums) fn=div
      %y = matmul(%shares, %a)
      return {}
    }})",
                                                  last, results)));
  const Graph scheduled = ScheduleKernels(fused, *FindTarget("aarch64")).graph;
  Verify(scheduled);
  return Print(scheduled).find("in_place=true") != std::string::npos;
}

TEST(ScheduleKernels, RowsOverwriteOnlyWhatNothingWillRead) {
  EXPECT_TRUE(WritesInPlace("%third", "%y"));
  EXPECT_FALSE(WritesInPlace("%scores", "%y"));
  EXPECT_FALSE(WritesInPlace("%third", "%y, %scores"));
}

TEST(ScheduleKernels, AKernelNamesOnlyTheNodesThatItComputes) {
  const Graph fused = RunPasses(Parse(R"(
    graph(%x: f32[8,8]) {
      %zero = constant value=f32[1,1]{0} "first relu"
      %zeros = broadcast(%zero) shape=[8,8] "first relu"
      %a = matmul(%x, %x) "first"
      %b = map(%a, %zeros) fn=max "first relu"
      %c = matmul(%b, %x) "second"
      %d = map(%c, %zeros) fn=max "second relu"
      %e = transpose(%x) order=[1,0] "copy"
      return %d, %e
    })"));
  std::vector<std::vector<std::string>> origins;
  for (const KernelUse& use : ScheduleKernels(fused, *FindTarget("aarch64")).uses)
    origins.push_back(use.origins);
  using testing::ElementsAre;
  EXPECT_THAT(origins, ElementsAre(ElementsAre("first", "first relu"),
                                   ElementsAre("second", "second relu"), ElementsAre("copy")));
}

TEST(ScheduleKernels, AStencilThatLoadsLaneByLaneIsNotUnrolled) {
  const auto schedule = [](std::string_view order) {
    const Graph fused = RunPasses(Parse(std::format(R"(
      graph(%x: i8[n,64,64,64]) {{
        %image = transpose(%x) order=[0,{}]
        %y = window(%image) combine=max taps=[4,1] strides=[3,1] dilations=[1,1] before=[0,0] extents=[21,64]
        return %y
      }})",
                                                    order)));
    return ScheduleKernels(fused, *FindTarget("x86-64-v4")).uses.back().schedule;
  };
  EXPECT_TRUE(schedule("1,2,3").find("unroll_taps=yes") != std::string::npos);
  EXPECT_TRUE(schedule("2,3,1").find("pixels=1 unroll_taps=no") != std::string::npos);
}

}  // namespace
}  // namespace sylvite
