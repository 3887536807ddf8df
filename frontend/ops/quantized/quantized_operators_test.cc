// Forms of the narrow types and the quantised operators that ONNX's own tests lack.

#include <gtest/gtest.h>

#include <cmath>

#include "frontend/file/tensor_file.h"
#include "frontend/testing.h"

namespace sylvite {
namespace {

// The inputs are written as in "float[2] {1, 2}", and the type of the result as in "f32[2]".
void ExpectNumbers(const std::string& node, int opset, const std::vector<std::string>& inputs,
                   const std::string& type, const std::vector<double>& numbers) {
  const Tensor got = EvaluateNode(node, opset, inputs)[0];
  ASSERT_EQ(ToString(got.type()), type) << node;
  for (int64_t i = 0; i < got.count(); ++i) {
    EXPECT_TRUE(std::isnan(numbers.at(i)) ? std::isnan(got.DoubleAt(i))
                                          : got.DoubleAt(i) == numbers[i])
        << node << " gives " << got.DoubleAt(i) << " at " << i;
  }
}

TEST(NarrowTypes, ArePackedInFiles) {
  for (DType dtype : {DType::kI4, DType::kU2, DType::kF4E2M1}) {
    const Tensor tensor = Tensor::FromInts(dtype, {5}, {1, 3, 0, 2, -1});
    EXPECT_TRUE(DecodeTensorProto(EncodeTensorProto({"x", tensor}), {}).tensor == tensor);
  }
}

TEST(NarrowTypes, PowersOfTwoRoundAndSaturateAsTold) {
  const std::vector<std::string> x = {"double[5] {0, 1.25, 1.5, 2, 1e60}"};
  ExpectNumbers("y = Cast<to=24>(a)", 24, x, "f8e8m0[5]", {0x1p-127, 2, 2, 2, 0x1p127});
  ExpectNumbers(R"(y = Cast<to=24, round_mode="down">(a))", 24, x, "f8e8m0[5]",
                {0x1p-127, 1, 1, 2, 0x1p127});
  ExpectNumbers(R"(y = Cast<to=24, round_mode="nearest", saturate=0>(a))", 24, x, "f8e8m0[5]",
                {NAN, 1, 2, 2, NAN});
}

TEST(NarrowTypes, IntegersSaturateToFloat8) {
  ExpectNumbers("y = Cast<to=17>(a)", 19, {"int64[2] {-1000, 17}"}, "f8e4m3fn[2]", {-448, 16});
  EXPECT_EQ(FaultOfNode("y = BitCast<to=22>(a)", 26, {"int8 {1}"}),
            "the bits of i8 cannot be read as i4");
}

TEST(Quantize, RoundsToEvenBeforeAddingTheZeroPoint) {
  ExpectNumbers("y = QuantizeLinear(a, b, c)", 10,
                {"float[6] {1, 3, -1, -5, 1e30, -1e30}", "float {2}", "int8 {1}"}, "i8[6]",
                {1, 3, 1, -1, 127, -128});
}

TEST(Quantize, TheLastBlockMayBeShort) {
  ExpectNumbers("y = QuantizeLinear<block_size=2, output_dtype=22>(a, b)", 21,
                {"float[2,3] {2,4,6,8,100,-12}", "float[2,2] {1,2,4,3}"}, "i4[2,3]",
                {2, 4, 3, 2, 7, -4});
  ExpectNumbers("y = DequantizeLinear<block_size=2, axis=0>(a, b, c)", 21,
                {"uint8[3] {1,2,3}", "float[2] {2,10}", "uint8[2] {2,1}"}, "f32[3]", {-2, 0, 20});
  EXPECT_EQ(FaultOfNode("y = DequantizeLinear(a, b)", 13, {"int8[1,3] {1,2,3}", "float[2] {1,2}"}),
            "a scale or zero point of shape [2] does not fit axis 1 of [1,3]");
}

TEST(Quantize, DynamicallyTakesZerosAndNothing) {
  ExpectNumbers("y, s, z = DynamicQuantizeLinear(a)", 11, {"float[2] {0,0}"}, "u8[2]", {0, 0});
  ExpectNumbers("y, s, z = DynamicQuantizeLinear(a)", 11, {"float[2,0] {}"}, "u8[2,0]", {});
}

TEST(QuantizedProducts, ZeroPointsGoByRowAndByColumn) {
  ExpectNumbers("y = MatMulInteger(a, b, c, d)", 10,
                {"uint8[2,2] {1,2,3,4}", "int8[2,2] {5,6,7,8}", "uint8[2] {1,2}", "int8[2] {5,0}"},
                "i32[2,2]", {2, 8, 4, 22});
  ExpectNumbers("y = ConvInteger<pads=[1,0]>(a, b, c, d)", 10,
                {"uint8[1,1,2] {3,5}", "int8[2,1,2] {1,2,3,4}", "uint8 {2}", "int8[2] {0,1}"},
                "i32[1,2,2]", {2, 7, 3, 11});
  ExpectNumbers("y = com.microsoft.QGemm<transB=1, alpha=0.5>(a, b, c, d, e, f, g)", 17,
                {"uint8[1,2] {2,3}", "float {2}", "uint8 {1}", "int8[2,2] {1,2,3,4}",
                 "float[2] {1,10}", "int8[2] {0,1}", "int32[2] {100,0}"},
                "f32[1,2]", {105, 80});
}

TEST(QuantizedProducts, FewBitsLieFromTheLowOnesUp) {
  // The weights are 1, 2, 3 and one more to fill the block; the zero points are 1 and 2.
  ExpectNumbers(
      "y = com.microsoft.MatMulNBits<K=3, N=1, block_size=2>(a, b, c, d)", 17,
      {"float[1,3] {1,10,100}", "uint8[1,2,1] {33,243}", "float[2] {2,4}", "uint8[1] {33}"},
      "f32[1,1]", {420});
}

TEST(QLinear, RequantizesItsResult) {
  ExpectNumbers("y = com.microsoft.QLinearAdd(a, b, c, d, e, f, g)", 17,
                {"uint8[2] {3,255}", "float {2}", "uint8 {1}", "uint8 {4}", "float {0.5}",
                 "uint8 {0}", "float {1.5}"},
                "u8[2]", {4, 255});
  ExpectNumbers("y = com.microsoft.QLinearGlobalAveragePool<channels_last=1>(a, b, c, d, e)", 17,
                {"int8[1,2,2] {1,10,3,20}", "float {1}", "int8 {0}", "float {0.5}", "int8 {-1}"},
                "i8[1,1,2]", {3, 29});
}

}  // namespace
}  // namespace sylvite
