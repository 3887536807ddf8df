// Values where ONNX's text leaves room, or is easily misread. The right one is what the model's
// author saw.

#include "frontend/ops/expect_node.h"

namespace sylvite {
namespace {

TEST(ExportedValues, FloatsWrapIntoNarrowIntegers) {
  const Texts floats = {"float[6] {-1, -200, 300, 255.9, 70000, 3e9}"};
  Expect("y = Cast<to=2>(a)", 21, floats, {"uint8[6] {255, 56, 44, 255, 112, 0}"});
  Expect("y = Cast<to=5>(a)", 21, floats, {"int16[6] {-1, -200, 300, 255, 4464, 0}"});
  Expect("y = Cast<to=12>(a)", 21, {"float[2] {-1, 3e9}"}, {"uint32[2] {4294967295, 3000000000}"});
}

TEST(ExportedValues, AlignedCornersAreTheFirstAndLastPixels) {
  Expect(R"(y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(a, , b))", 19,
         {"float[1,1,5] {0,1,2,3,4}", "float[3] {1,1,0.5}"}, {"float[1,1,2] {0,4}"});
}

TEST(ExportedValues, UnpoolingCountsIndicesInTheOutputShape) {
  Expect("y = MaxUnpool<kernel_shape=[2,2], strides=[2,2]>(a, b, c)", 22,
         {"float[1,1,1,1] {7}", "int64[1,1,1,1] {4}", "int64[4] {1,1,3,3}"},
         {"float[1,1,3,3] {0,0,0, 0,7,0, 0,0,0}"});
}

TEST(ExportedValues, AQueryWithNoKeyGivesZeros) {
  const std::string queries = "float[1,1,2,1] {0,0}", keys = "float[1,1,2,1] {2,4}";
  Expect("y = Attention(a, b, b, c)", 23, {queries, keys, "bool[2,2] {1,1,0,0}"},
         {"float[1,1,2,1] {3,0}"});
}

TEST(ExportedValues, AMaskOfLengthOneBroadcastsAndAnotherShortOneIsPadded) {
  const std::string queries = "float[1,1,1,1] {0}", keys = "float[1,1,3,1] {2,4,9}";
  Expect("y = Attention(a, b, b, c)", 24, {queries, keys, "bool[1,1] {1}"}, {"float[1,1,1,1] {5}"});
  Expect("y = Attention(a, b, b, c)", 24, {queries, keys, "bool[1,2] {1,1}"},
         {"float[1,1,1,1] {3}"});
}

TEST(ExportedValues, CausalQueriesAreTheLastOfTheKeysSoFar) {
  Expect("y = Attention<is_causal=1>(a, b, b, , , , c)", 24,
         {"float[1,1,1,1] {0}", "float[1,1,3,1] {2,4,9}", "int64[1] {2}"}, {"float[1,1,1,1] {3}"});
}

TEST(ExportedValues, AQuantisedAverageCountsWhatOverhangsThePadding) {
  const std::string window = "<kernel_shape=[2], strides=[2], ceil_mode=1, count_include_pad=1>";
  Expect("y = AveragePool" + window + "(a)", 19, {"float[1,1,3] {2,4,8}"}, {"float[1,1,2] {3,8}"});
  Expect("y = com.microsoft.QLinearAveragePool" + window + "(a, b, c, b, c)", 19,
         {"uint8[1,1,3] {2,4,8}", "float {1}", "uint8 {0}"}, {"uint8[1,1,2] {3,4}"});
}

TEST(ExportedValues, GemmTakesAVectorForARow) {
  Expect("y = Gemm(a, b)", 20, {"float[2] {1,2}", "float[2,1] {3,4}"}, {"float[1,1] {11}"});
}

TEST(ExportedValues, SmallResultsKeepTheirDigits) {
  Expect("y = LogSoftmax(a)", 13, {"float[2] {0,-20}"}, {"float[2] {-2.0611536e-9, -20}"});
  const Tensor gelu = EvaluateNode(R"(y = Gelu<approximate="tanh">(a))", 20, {"float[1] {-4}"})[0];
  EXPECT_NEAR(gelu.DoubleAt(0), -7.024595e-5, 1e-9);
}

}  // namespace
}  // namespace sylvite
