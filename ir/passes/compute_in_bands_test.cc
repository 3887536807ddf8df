#include "ir/passes/compute_in_bands.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <format>
#include <random>

#include "ir/builder.h"
#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "ir/winograd.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::Not;

Tensor Noise(const Ints& extents, std::mt19937& random) {
  std::vector<double> values(Tensor(DType::kF32, extents).count());
  for (double& value : values) value = std::uniform_real_distribution<>(-1, 1)(random);
  return Tensor::FromDoubles(DType::kF32, extents, values);
}

// Gives the text of what the pass makes, which must compute the same bits.
std::string Banded(const Graph& graph, int64_t large_bytes, const Ints& run_time_extents = {0}) {
  const Graph banded = ComputeInBands(graph, {large_bytes});
  Verify(banded);
  const std::string text = Print(banded, {.large_constants = false});
  std::mt19937 random(1);
  for (const int64_t run_time_extent : run_time_extents) {
    std::vector<Tensor> inputs;
    for (const auto& parameter : graph.body.parameters) {
      Ints extents;
      for (const Dim& extent : parameter->shape()) {
        extents.push_back(extent.constant().value_or(run_time_extent));
      }
      inputs.push_back(Noise(extents, random));
    }
    EXPECT_TRUE(Evaluate(banded, inputs) == Evaluate(graph, inputs)) << text;
  }
  return text;
}

// A few layers of every kind that slides, with residual sums.
class RandomNetwork {
 public:
  RandomNetwork(int seed, const Dim& height) : random_(seed), builder_(graph.body) {
    const Shape shape = {1, height, 5, 2};
    graph.inputs = {{"x", shape}};
    graph.outputs = {{"y"}};
    const Value* value = graph.body.AddParameter({DType::kF32, shape});
    for (int64_t layers = Between(2, 4); layers > 0; --layers) value = Layer(value);
    graph.body.results = {value};
  }

  Graph graph;

 private:
  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }

  Sliding AnySliding(const Value* x, int64_t taps, int64_t most_step) {
    const int64_t stride = Between(1, most_step), dilation = Between(1, most_step);
    const int64_t before = Between(0, taps - 1), after = Between(0, taps - 1);
    const Dim rows = FloorDiv(x->shape()[1] + before + after - (taps - 1) * dilation - 1, stride);
    return {{stride, 1}, {dilation, 1}, {before, 1}, {Max(rows + 1, 1), 5}};
  }

  const Value* ByWinograd(const Value* x, const Sliding& sliding) {
    const Tensor taps = Noise({3, 3, 2, 2}, random_);
    const Tensor weights = winograd::TransformWeights(taps, static_cast<int>(2 * Between(2, 3)));
    return builder_.Emit(Winograd{sliding, taps}, {x, builder_.Literal(weights)});
  }

  const Value* Layer(const Value* x) {
    const int64_t taps = Between(1, 4);
    switch (Between(0, 4)) {
      case 0: {
        const int64_t groups = Between(1, 2);
        const Value* weights = builder_.Literal(Noise({taps, 3, 2 / groups, 2}, random_));
        return builder_.Emit(Conv{AnySliding(x, taps, 2), groups}, {x, weights});
      }
      case 1:
        return builder_.Emit(Window{Fn::kMax, {taps, 2}, AnySliding(x, taps, 2)}, {x});
      case 2:
        return ByWinograd(x, AnySliding(x, 3, 1));
      case 3:
        return builder_.Emit(Pad{{0, taps - 1, 0, 0}, {0, Between(0, 2), 0, 0}},
                             {x, builder_.Scalar(DType::kF32, 7)});
      default:
        return builder_.Apply(Fn::kAdd,
                              {x, ByWinograd(x, {{1, 1}, {1, 1}, {1, 1}, {x->shape()[1], 5}})});
    }
  }

  std::mt19937 random_;
  Builder builder_;
};

TEST(ComputeInBands, KeepsEveryBitOfRandomNetworks) {
  int loops = 0;
  for (int seed = 0; seed < 1200; ++seed) {
    const std::string text =
        Banded(RandomNetwork(seed, 70 + seed % 13).graph, 200 + seed % 120 * 5);
    loops += text.find("loop(") != std::string::npos ? 1 : 0;
  }
  EXPECT_GE(loops, 600);
}

TEST(ComputeInBands, KeepsEveryBitAtEachDynamicHeight) {
  int loops = 0;
  for (int seed = 0; seed < 40; ++seed) {
    const RandomNetwork network(seed, Dim::Symbol("h", {20, 90}));
    const std::string text = Banded(network.graph, 600, {20, 21, 47, 90});
    loops += text.find("loop(") != std::string::npos ? 1 : 0;
  }
  EXPECT_GE(loops, 15);
}

Graph TwoProducts(std::string_view between, std::string_view results = "%y") {
  return Parse(std::format(R"(
    graph(%x: f32[60,4], %a: f32[4,32], %b: f32[32,4]) {{
      %wide = matmul(%x, %a)
      %sums = reduce(%wide) combine=add axis={}
      %spread = broadcast(%sums) shape=[60,32]
      %scaled = map(%wide, %spread) fn=div
      %y = matmul(%scaled, %b)
      return {}
    }})",
                           between, results));
}

TEST(ComputeInBands, CutsProductsAndWorkAlongTheirRows) {
  EXPECT_THAT(Banded(TwoProducts("1"), 2000),
              AllOf(HasSubstr("loop("), Not(HasSubstr("f32[60,32]"))));
}

TEST(ComputeInBands, LeavesWhatIsSmall) {
  EXPECT_THAT(Banded(TwoProducts("1"), 60 * 32 * 4), Not(HasSubstr("loop(")));
}

TEST(ComputeInBands, LeavesWhatIsNeededWhole) {
  EXPECT_THAT(Banded(TwoProducts("0"), 2000), HasSubstr("f32[60,32]"));
  EXPECT_THAT(Banded(TwoProducts("1", "%y, %scaled"), 2000), HasSubstr("f32[60,32]"));
}

}  // namespace
}  // namespace sylvite
