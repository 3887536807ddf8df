// Forms that ONNX's own tests lack. Expected values are worked out from the specification.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>
#include <random>

#include "frontend/import.h"
#include "frontend/ops/expect_node.h"
#include "frontend/testing.h"

namespace sylvite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

std::string Text(const std::vector<int>& extents, const std::vector<int>& elements) {
  auto list = [](const std::vector<int>& numbers) {
    std::string text;
    for (int number : numbers) text += (text.empty() ? "" : ",") + std::to_string(number);
    return text;
  };
  return std::format("float[{}] {{{}}}", list(extents), list(elements));
}

TEST(NetworkOperators, ConvTransposeAddsEachTapWhereItLands) {
  std::mt19937 random(1);
  auto upto = [&](int most) { return 1 + static_cast<int>(random() % most); };
  for (int round = 0; round < 60; ++round) {
    const int groups = upto(2), inputs = upto(2), outputs = upto(2), length = 2 + upto(3);
    const int taps = upto(5), stride = upto(4), dilation = upto(4);
    const int before = upto(2) - 1, after = upto(2) - 1, extra = upto(stride) - 1;
    const int extent = (length - 1) * stride + (taps - 1) * dilation + 1 + extra - before - after;
    const int x_count = groups * inputs * length, w_count = groups * inputs * outputs * taps;
    const int y_count = groups * outputs * extent;
    std::vector<int> x(x_count), w(w_count), y(y_count);
    for (int& element : x) element = upto(9);
    for (int& element : w) element = upto(9);
    for (int i = 0; i < x_count; ++i) {
      for (int j = 0; j < outputs * taps; ++j) {
        const int channel = i / length;
        const int position = i % length * stride + j % taps * dilation - before;
        if (position < 0 || position >= extent) continue;
        y[(channel / inputs * outputs + j / taps) * extent + position] +=
            x[i] * w[channel * outputs * taps + j];
      }
    }
    Expect(std::format("y = ConvTranspose<group={}, strides=[{}], dilations=[{}], pads=[{},{}], "
                       "output_padding=[{}]>(a, b)",
                       groups, stride, dilation, before, after, extra),
           11, {Text({1, groups * inputs, length}, x), Text({groups * inputs, outputs, taps}, w)},
           {Text({1, groups * outputs, extent}, y)});
  }
}

TEST(NetworkOperators, ConvTransposeFindsItsPads) {
  const Texts inputs = {"float[1,1,2] {1,10}", "float[1,1,3] {1,2,3}"};
  Expect(R"(y = ConvTranspose<strides=[2], auto_pad="SAME_UPPER">(a, b))", 11, inputs,
         {"float[1,1,4] {1,2,13,20}"});
  Expect("y = ConvTranspose<strides=[2], output_shape=[4]>(a, b)", 11, inputs,
         {"float[1,1,4] {2,13,20,30}"});
  Expect("y = ConvTranspose<strides=[2], output_shape=[1,1,6]>(a, b)", 1, inputs,
         {"float[1,1,6] {1,2,13,20,30,0}"});
}

TEST(NetworkOperators, Einsum) {
  const std::string m = "float[2,2] {1,2,3,4}";
  Expect(R"(y = Einsum<equation="ii">(a))", 12, {m}, {"float {5}"});
  Expect(R"(y = Einsum<equation="ba">(a))", 12, {m}, {"float[2,2] {1,3,2,4}"});
  Expect(R"(y = Einsum<equation="ij, l, jl -> i">(a, b, c))", 12, {m, "float[2] {1,10}", m},
         {"float[2] {107,235}"});
  Expect(R"(y = Einsum<equation="...i,...i->...">(a, b))", 12, {m, "float[1,2] {1,10}"},
         {"float[2] {21,43}"});
  Expect(R"(y = Einsum<equation="i,j->ji">(a, b))", 12, {"int64[2] {1,2}", "int64[3] {1,10,100}"},
         {"int64[3,2] {1,2,10,20,100,200}"});
  Expect(R"(y = Einsum<equation="ij,j">(a, b))", 12, {"uint8[1,2] {100,100}", "uint8[2] {1,2}"},
         {"uint8[1] {44}"});
  EXPECT_THAT(FaultOfNode(R"(y = Einsum<equation="ijk">(a))", 12, {m}), HasSubstr("does not fit"));
  EXPECT_THAT(FaultOfNode(R"(y = Einsum<equation="ij->k">(a))", 12, {m}),
              HasSubstr("no input has"));
}

TEST(NetworkOperators, Reductions) {
  Expect("y = ReduceL1<keepdims=0>(a)", 1, {"int32[2] {3,-4}"}, {"int32 {7}"});
  Expect("y = ReduceL2<axes=[0]>(a)", 11, {"int32[2] {30000,-40000}"}, {"int32[1] {50000}"});
  Expect("y = ReduceSumSquare<noop_with_empty_axes=1>(a)", 18, {"float[2] {3,-4}"},
         {"float[2] {9,16}"});
  Expect("y = ReduceLogSumExp(a, b)", 18, {"float[3,2] {1000,0,-inf,-inf,inf,0}", "int64[1] {1}"},
         {"float[3,1] {1000,-inf,inf}"});
  Expect("y = LpPool<kernel_shape=[2], p=1.0>(a)", 1, {"float[1,1,3] {1,-2,4}"},
         {"float[1,1,2] {3,6}"});
  Expect("y = GlobalLpPool(a)", 2, {"double[1,1,2] {3,-4}"}, {"double[1,1,1] {5}"});
}

TEST(NetworkOperators, Normalizations) {
  const std::string x = "float[1,4,1] {1,3,10,30}";
  Expect("y = GroupNormalization<num_groups=2, epsilon=0.0>(a, b, c)", 18,
         {x, "float[2] {1,2}", "float[2] {0,10}"}, {"float[1,4,1] {-1,1,8,12}"});
  Expect("y = LpNormalization<p=1>(a)", 1, {"float[2,2] {1,-3,0,0}"},
         {"float[2,2] {0.25,-0.75,0,0}"});
  Expect("y = LRN<size=2, alpha=2.0, beta=1.0, bias=0.0>(a)", 1, {"float[1,2] {1,2}"},
         {"float[1,2] {0.2,0.5}"});
  Expect("y = RMSNormalization<epsilon=0.0>(a, b)", 23, {"float[2] {3,-3}", "double[1] {2}"},
         {"double[2] {2,-2}"});
  Expect("y, m, v, sm, sv = BatchNormalization<epsilon=0.0, momentum=0.5>(a, b, c, d, e)", 9,
         {"float[2,1] {1,5}", "float[1] {2}", "float[1] {10}", "float[1] {1}", "float[1] {2}"},
         {"float[2,1] {8,12}", "float[1] {2}", "float[1] {3}", "float[1] {3}", "float[1] {4}"});
}

TEST(NetworkOperators, Positions) {
  Expect("y = Hardmax(a)", 11, {"float[1,2,2] {1,3,3,2}"}, {"float[1,2,2] {0,1,0,0}"});
  const Texts hot = {"float[2] {-1,5}", "int32 {2}", "int64[2] {3,7}"};
  Expect("y = OneHot(a, b, c)", 9, hot, {"int64[2,2] {3,3,3,3}"});
  Expect("y = OneHot<axis=0>(a, b, c)", 11, hot, {"int64[2,2] {3,3,7,3}"});
  Expect("y = Trilu<upper=0>(a, b)", 14, {"bool[1,2] {1,1}", "int64 {4294967295}"},
         {"bool[1,2] {1,1}"});
  Expect("y = EyeLike<k=-1, dtype=9>(a)", 9, {"int32[2,2] {5,5,5,5}"}, {"bool[2,2] {0,0,1,0}"});
  Expect("y = CenterCropPad(a, b)", 18, {"uint8[1,4] {1,2,3,4}", "int32[2] {2,1}"},
         {"uint8[2,1] {2,0}"});
  Expect(R"(y = TensorScatter<axis=1, mode="circular">(a, b, c))", 24,
         {"int8[1,3] {1,2,3}", "int8[1,2] {8,9}", "int64[1] {5}"}, {"int8[1,3] {9,2,8}"});
  EXPECT_THAT(FaultOfNode("y = TensorScatter<axis=1>(a, b, c)", 24,
                          {"int8[1,3] {1,2,3}", "int8[1,2] {8,9}", "int64[1] {2}"}),
              HasSubstr("write_indices must lie in 0..1"));
  EXPECT_THAT(FaultOfNode("y = ReverseSequence(a, b)", 10, {"float[2,1] {1,2}", "int64[1] {3}"}),
              HasSubstr("sequence_lens must lie in 0..2"));
}

TEST(NetworkOperators, Sampling) {
  const std::string image = "float[1,1,2,3] {1,2,3,4,5,6}";
  Expect("y = MaxRoiPool<pooled_shape=[1,2]>(a, b)", 1, {image, "float[2,5] {0,0,0,2,1,0,2,0,5,0}"},
         {"float[2,1,1,2] {5,6,3,0}"});
  Expect("y = RoiAlign(a, b, c)", 10, {image, "float[1,4] {0,0,2,1}", "int64[1] {0}"},
         {"float[1,1,1,1] {3.5}"});
  Expect("y = RoiAlign(a, b, c)", 16, {image, "float[0,4] {}", "int64[0] {}"},
         {"float[0,1,1,1] {}"});
  Expect("y = GridSample<align_corners=1>(a, b)", 20,
         {"int32[1,1,2] {10,20}", "float[1,3,1] {0,2,-9}"}, {"int32[1,1,3] {15,10,0}"});
  Expect("y = GridSample(a, b)", 20, {"float[1,1,1] {inf}", "float[1,1,1] {9}"},
         {"float[1,1,1] {0}"});
  Expect("y = DeformConv(a, b, c)", 19,
         {"float[1,1,3] {1,2,4}", "float[1,1,2] {1,10}", "float[1,2,2] {0.5,0,0,0.5}"},
         {"float[1,1,2] {21.5,22}"});
}

TEST(NetworkOperators, AttentionMasksKeys) {
  const Texts inputs = {"float[1,2,1,1] {0,0}", "float[1,1,3,1] {1,1,1}", "float[1,1,3,1] {2,4,9}"};
  auto with = [&](const std::string& mask) { return Texts{inputs[0], inputs[1], inputs[2], mask}; };
  Expect("y = Attention(a, b, c, d)", 23, with("bool[1,1] {1}"), {"float[1,2,1,1] {5,5}"});
  Expect("y = Attention(a, b, c, d)", 24, with("bool[2,1,2] {1,1,0,1}"), {"float[1,2,1,1] {3,4}"});
}

TEST(FunctionBodies, FollowTheInputsTypesAndOmissions) {
  Expect(R"(y = NegativeLogLikelihoodLoss<reduction="sum">(a, b))", 12,
         {"double[2,2] {1,2,3,4}", "int32[2] {1,0}"}, {"double {-5}"});
  Expect(R"(y = RotaryEmbedding(a, b, c, ""))", 23,
         {"float[1,1,1,2] {1,2}", "float[1,1,1] {0}", "float[1,1,1] {1}"},
         {"float[1,1,1,2] {-2,1}"});
}

TEST(FunctionBodies, TakeEveryTypeOfTheirSchema) {
  Expect("y = SoftmaxCrossEntropyLoss(a, b)", 13, {"bfloat16[1,2] {0,0}", "int64[1] {1}"},
         {"bfloat16 {16177}"});
}

TEST(OldOpsets, TheFirstGruRunsForwardByDefault) {
  const Texts inputs = {"float[2,1,1] {1,2}", "float[1,3,1] {1,2,3}", "float[1,3,1] {3,2,1}"};
  const std::string node = "y, h = GRU<hidden_size=1>(a, b, c)";
  EXPECT_EQ(EvaluateNode(node, 1, inputs), EvaluateNode(node, 14, inputs));
}

TEST(OldOpsets, DeprecatedOperatorsAreImported) {
  Expect("y = Upsample(a, b)", 13, {"float[2] {1,2}", "float[1] {2}"}, {"float[4] {1,1,2,2}"});
  Expect("y = Scatter(a, b, c)", 11, {"float[2] {1,2}", "int64[1] {1}", "float[1] {7}"},
         {"float[2] {1,7}"});
}

TEST(FunctionBodies, FaultsNameTheModelsNode) {
  const auto path = SaveModel(R"(g (float[2,3] x, int64[5] t) => (float y) {
    [loss] y = SoftmaxCrossEntropyLoss(x, t) })");
  EXPECT_THAT(ExamineModel(path).faults,
              ElementsAre(HasSubstr(R"(node "loss" (SoftmaxCrossEntropyLoss, opset 17): )")));
}

TEST(NetworkOperators, ALimitInALiveArmIsAFaultButABadShapeIsNot) {
  auto faults_of = [](const std::string& node) {
    return ExamineModel(
               SaveModel(
                   "g (bool c, float[1,2] x) => (y) { y = If<then_branch = t () => (a) { a = " +
                   node + " }, else_branch = e () => (b) { b = Neg(x) }>(c) }"))
        .faults;
  };
  EXPECT_THAT(faults_of("LRN<size=2000>(x)"), ElementsAre(HasSubstr("the limit is 1024")));
  EXPECT_THAT(faults_of("MatMul(x, x)"), ElementsAre());
}

TEST(NetworkOperators, ImageDecoderIsOutOfScope) {
  EXPECT_THAT(FaultOfNode("y = ImageDecoder(a)", 20, {"uint8[1] {0}"}), HasSubstr("out of scope"));
}

}  // namespace
}  // namespace sylvite
