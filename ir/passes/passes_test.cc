// Each case checks what the passes make of a graph, and that it still gives the same numbers.

#include "ir/passes/passes.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "ir/evaluate.h"
#include "ir/text.h"

namespace sylvite {
namespace {

using testing::ElementsAre;

// Small whole numbers add exactly, so that a change in the order of a sum does not show.
std::vector<Tensor> SeededInputs(const Graph& graph) {
  std::mt19937 random(1);
  std::vector<Tensor> inputs;
  for (const auto& parameter : graph.body.parameters) {
    Ints extents;
    for (const Dim& extent : parameter->shape()) extents.push_back(extent.constant().value_or(3));
    Ints values(Tensor(parameter->dtype(), extents).count());
    for (int64_t& value : values) value = static_cast<int64_t>(random() % 7) - 3;
    inputs.push_back(Tensor::FromInts(parameter->dtype(), extents, values));
  }
  return inputs;
}

// For each kernel, its ops other than constants and broadcasts.
std::vector<std::string> Kernels(std::string_view text) {
  const Graph before = Parse(text);
  const Graph after = RunPasses(Parse(text));
  const std::vector<Tensor> inputs = SeededInputs(before);
  EXPECT_TRUE(std::ranges::equal(Evaluate(before, inputs), Evaluate(after, inputs), SameBits));

  std::vector<std::string> kernels;
  ForEachNode(after.body, [&](const Node& node) {
    if (node.As<Kernel>() == nullptr) return;
    std::string& ops = kernels.emplace_back();
    for (const auto& inner : node.regions[0].nodes) {
      if (inner->As<Constant>() != nullptr || inner->As<Broadcast>() != nullptr) continue;
      ops += (ops.empty() ? "" : " ") + std::string(NameOf(inner->op));
    }
  });
  return kernels;
}

TEST(Passes, ConvolutionsStayChannelsLastThroughAResidualAndAMean) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[n,4,5,2]) {
      %w = constant value=f32[1,1,2,2]{1, 2, 3, 4}
      %a = conv(%x, %w) strides=[1,1] dilations=[1,1] before=[0,0] extents=[4,5] groups=1
      %a_first = transpose(%a) order=[0,3,1,2]
      %square = map(%a_first, %a_first) fn=mul
      %square_last = transpose(%square) order=[0,2,3,1]
      %b = conv(%square_last, %w) strides=[1,1] dilations=[1,1] before=[0,0] extents=[4,5] groups=1
      %b_first = transpose(%b) order=[0,3,1,2]
      %sum = map(%b_first, %square) fn=add
      %flat = reshape(%sum) shape=[n,2,20]
      %total = reduce(%flat) combine=add axis=2
      %y = reshape(%total) shape=[n,2]
      return %y
    })"),
              ElementsAre("conv map", "conv map", "reshape reduce reshape"));
}

TEST(Passes, WorkStaysWithTheProductAndRowsShareOneKernel) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[m,4], %w: f32[4,4]) {
      %product = matmul(%x, %w)
      %residual = map(%product, %x) fn=add
      %top = reduce(%residual) combine=max axis=1
      %tops = broadcast(%top) shape=[m,4]
      %below = map(%residual, %tops) fn=sub
      %total = reduce(%below) combine=add axis=1
      %totals = broadcast(%total) shape=[m,4]
      %y = map(%below, %totals) fn=mul
      return %y
    })"),
              ElementsAre("matmul map", "reduce map reduce map"));
}

TEST(Passes, ReducesOverDifferentRowsStayApart) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[4,4]) {
      %across = reduce(%x) combine=max axis=1
      %down = reduce(%x) combine=max axis=0
      %a = broadcast(%across) shape=[4,4]
      %b = broadcast(%down) shape=[4,4]
      %y = map(%a, %b) fn=add
      return %y
    })"),
              ElementsAre("reduce", "reduce map"));
}

TEST(Passes, AttentionHeadsNeedNoCopies) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[s,6], %scores: f32[2,s,s]) {
      %split = reshape(%x) shape=[s,2,3]
      %heads = transpose(%split) order=[1,0,2]
      %mixed = matmul(%scores, %heads)
      %back = transpose(%mixed) order=[1,0,2]
      %y = reshape(%back) shape=[s,6]
      return %y
    })"),
              ElementsAre("reshape transpose matmul transpose reshape"));
}

TEST(Passes, PartsOfAConcatAreWrittenWhereTheyBelong) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[m,4], %w: f32[4,2]) {
      %product = matmul(%x, %w)
      %y = concat(%product, %x) axis=1
      return %y
    })"),
              ElementsAre("matmul insert", "insert"));
}

TEST(Passes, OnlyADenseConvolutionIsPaddedBeforehand) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[1,5,2], %each: f32[3,1,2], %dense: f32[3,2,2]) {
      %a = conv(%x, %each) strides=[1] dilations=[1] before=[1] extents=[5] groups=2
      %y = conv(%a, %dense) strides=[2] dilations=[1] before=[1] extents=[3] groups=1
      return %y
    })"),
              ElementsAre("insert", "conv insert", "conv"));
}

TEST(Passes, EachResultGetsItsOwnMemory) {
  EXPECT_THAT(Kernels(R"(
    graph(%x: f32[2]) {
      %y = map(%x, %x) fn=add
      return %y, %y, %x
    })"),
              ElementsAre("map", "", ""));
}

TEST(Passes, DenormalWeightsAreFlushedAndNothingElseIs) {
  const Graph graph = RunPasses(Parse(R"(
    graph(%x: f32[1,1]) {
      %w = constant value=f32[1,2]{1e-40, 1e-37}
      %product = matmul(%x, %w)
      %xs = broadcast(%x) shape=[1,2]
      %scaled = map(%xs, %w) fn=mul
      return %product, %scaled
    })"));
  const std::vector<Tensor> results = Evaluate(graph, {Tensor::FromInts(DType::kF32, {1, 1}, {1})});
  EXPECT_EQ(results[0], Tensor::FromDoubles(DType::kF32, {1, 2}, {0, 1e-37}));
  EXPECT_EQ(results[1], Tensor::FromDoubles(DType::kF32, {1, 2}, {1e-40, 1e-37}));
}

}  // namespace
}  // namespace sylvite
