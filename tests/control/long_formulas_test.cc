// Chains whose sizes or values, as whole formulas, would double in length at each link.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>
#include <numeric>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"

namespace sylvite {
namespace {

using testing::ElementsAre;

constexpr char kConstants[] = "<int64[1] one = {1}, int64[1] back = {-1}, int64[1] end = {9999}>";

Tensor Ramp(int64_t length) {
  std::vector<int64_t> values(length);
  std::iota(values.begin(), values.end(), 0);
  return Tensor::FromInts(DType::kI64, {length}, values);
}

// The first output of the compiled model, which the evaluator must give too.
std::vector<int64_t> ResultOf(const std::string& text, const std::vector<Tensor>& inputs) {
  const auto graph = [path = SaveModel(text)] { return ImportModel(path).graph; };
  const Executable executable(Compile(graph(), {.target = &ResolveTarget("host")}));
  const Tensor result = executable.Run(inputs, {.guard = Guard::kHigh}).at(0);
  EXPECT_TRUE(SameBits(result, Evaluate(graph(), inputs).at(0)));
  return {result.data<int64_t>(), result.data<int64_t>() + result.count()};
}

std::string Crops(int count) {
  return std::format("g (int64[n] x0) => (x{}) {} {{ {} }}", count, kConstants,
                     Chain("x# = Slice(x@, one, back)", count));
}

TEST(LongFormulas, AreKeptWholeIfTheyCanBe) {
  for (const int count : {6, 40}) {
    const Graph graph = ImportModel(SaveModel(Crops(count))).graph;
    std::vector<Dim> symbols;
    CollectSymbols(graph.body.results[0]->shape()[0], symbols);
    EXPECT_EQ(symbols == graph.body.parameters[0]->shape(), count == 6);
  }
}

TEST(LongFormulas, OfCrops) {
  EXPECT_THAT(ResultOf(Crops(40), {Ramp(83)}), ElementsAre(40, 41, 42));
  EXPECT_THAT(ResultOf(Crops(40), {Ramp(50)}), ElementsAre());
}

// As in WaveNet: each layer is shorter than its input, which is cropped to match and added.
TEST(LongFormulas, OfResidualsCroppedToMatch) {
  const std::string layer =
      "h@ = Slice(x@, one, end) s@ = Shape(h@) n@ = Neg(s@) r@ = Slice(x@, n@, end) "
      "x# = Add(h@, r@)";
  EXPECT_THAT(
      ResultOf(std::format("g (int64[n] x0) => (x12) {} {{ {} }}", kConstants, Chain(layer, 12)),
               {Ramp(14)}),
      ElementsAre(12 << 12, 13 << 12));
}

TEST(LongFormulas, InsideAnArm) {
  const std::string text = std::format(
      "g (int64[n] x0, bool c) => (y) {} {{ y = If<then_branch = t () => (x30) {{ {} }}, "
      "else_branch = e () => (z) {{ z = Neg(x0) }}>(c) }}",
      kConstants, Chain("x# = Slice(x@, one, back)", 30));
  EXPECT_THAT(ResultOf(text, {Ramp(62), ParseTensor("bool {1}")}), ElementsAre(30, 31));
}

TEST(LongFormulas, OfElementsOfShapes) {
  const std::string link = "p@ = Mul(s@, s@) s# = Sub(p@, s@)";
  EXPECT_THAT(
      ResultOf("g (int64[n] x) => (s30) { s0 = Shape(x) " + Chain(link, 30) + "}", {Ramp(2)}),
      ElementsAre(2));
}

// Newton's steps towards a root, on one value and on copies of it.
TEST(LongFormulas, OfValuesThatNoLoopChanges) {
  const std::string step = "q@ = Div(a, r@) s@ = Add(q@, r@) r# = Div(s@, two)";
  for (const int copies : {1, 20}) {
    const std::string text = std::format(
        "g (int64 a) => (r40) <int64 two = {{2}}, int64[1] n = {{{}}}> {{ r0 = Expand(a, n) {} }}",
        copies, Chain(step, 40));
    EXPECT_EQ(ResultOf(text, {ParseTensor("int64 {1522756}")}), std::vector<int64_t>(copies, 1234));
  }
}

TEST(LongFormulas, OfAProductOverManyAxes) {
  std::vector<int64_t> extents(20, 1);
  extents[3] = 4;
  const std::string text =
      std::format("g (int64[{}n] x) => (y) {} {{ s = Shape(x) t = Add(s, one) y = ReduceProd(t) }}",
                  Chain("d@,", 19), kConstants);
  EXPECT_THAT(ResultOf(text, {Tensor(DType::kI64, extents)}), ElementsAre(5 << 19));
}

TEST(LongFormulas, OfManyOperandsThatMayEachStretch) {
  std::vector<Tensor> inputs(17, Ramp(3));
  inputs[2] = inputs[14] = ParseTensor("int64[1] {1}");
  const std::string text = std::format("g ({} int64[n] x) => (y) {{ y = Max({} x) }}",
                                       Chain("int64[d@] x@,", 16), Chain("x@,", 16));
  EXPECT_THAT(ResultOf(text, inputs), ElementsAre(1, 1, 2));
}

}  // namespace
}  // namespace sylvite
