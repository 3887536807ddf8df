// Expected values are worked out from the ONNX specification.

#include <gtest/gtest.h>

#include "frontend/ops/expect_node.h"
#include "frontend/testing.h"

namespace sylvite {
namespace {

TEST(Operators, Arithmetic) {
  Expect("y = Add(a, b)", 17, {"float[2,1] {1,2}", "float[3] {10,20,30}"},
         {"float[2,3] {11,21,31,12,22,32}"});
  Expect("y = Sub(a, b)", 17, {"uint8[2] {1,200}", "uint8 {2}"}, {"uint8[2] {255,198}"});
  Expect("y = Div(a, b)", 17, {"int32[2] {-7,7}", "int32 {2}"}, {"int32[2] {-3,3}"});
  Expect("y = Mul<broadcast=1, axis=0>(a, b)", 6, {"float[2,3] {1,2,3,4,5,6}", "float[2] {10,100}"},
         {"float[2,3] {10,20,30,400,500,600}"});
  Expect("y = Add<broadcast=1, consumed_inputs=[0]>(a, b)", 1,
         {"float[2,3] {1,2,3,4,5,6}", "float[3] {1,0,-1}"}, {"float[2,3] {2,2,2,5,5,5}"});
  Expect("y = Sum(a, b, c)", 17, {"float[2] {1,2}", "float {10}", "float[2,1] {0,100}"},
         {"float[2,2] {11,12,111,112}"});
  Expect("y = Greater(a, b)", 17, {"int64[3] {1,2,3}", "int64 {2}"}, {"bool[3] {0,0,1}"});
  Expect("y = Erf(a)", 9, {"int32[3] {-9,0,9}"}, {"int32[3] {-1,0,1}"});
}

TEST(Operators, NarrowFloatsAreWrittenAsTheirBits) {
  Expect("y = Add(a, b)", 17, {"float16[1] {15360}", "float16[1] {16384}"}, {"float16[1] {16896}"});
  Expect("y = Mul(a, b)", 17, {"bfloat16[1] {16384}", "bfloat16[1] {16448}"},
         {"bfloat16[1] {16576}"});
  Expect("y = Less(a, b)", 17, {"float16[1] {15360}", "float16[1] {16384}"}, {"bool[1] {1}"});
  Expect(R"(y = Cast<to="FLOAT16">(a))", 1, {"float[1] {1}"}, {"float16[1] {15360}"});
}

TEST(Operators, Pow) {
  Expect("y = Pow(a, b)", 17, {"int64[6] {3,-1,-1,2,0,1}", "int64[6] {39,-3,65,-1,0,-8}"},
         {"int64[6] {4052555153018976267,-1,-1,0,1,1}"});
  Expect("y = Pow(a, b)", 17, {"int32[3] {10,49,2}", "float[3] {3,0.5,0.5}"},
         {"int32[3] {1000,7,1}"});
  Expect("y = Pow(a, b)", 17, {"float[2] {-2,2}", "int64[2] {5,-2}"}, {"float[2] {-32,0.25}"});
  Expect("y = Pow(a, b)", 17, {"float {3}", "int64[1,1] {3}"}, {"float[1,1] {27}"});
}

TEST(Operators, Clip) {
  Expect("y = Clip<min=1.0, max=3.0>(a)", 6, {"float[5] {0,1,2,3,4}"}, {"float[5] {1,1,2,3,3}"});
  Expect("y = Clip(a, , b)", 17, {"int8[3] {-5,0,5}", "int8 {1}"}, {"int8[3] {-5,0,1}"});
  Expect("y = Clip(a, b, c)", 17, {"float[2] {0,9}", "float {5}", "float {2}"}, {"float[2] {2,2}"});
  Expect("y = Relu(a)", 14, {"int16[2] {-1,4}"}, {"int16[2] {0,4}"});
}

TEST(Operators, Conv) {
  Expect("y = Conv<pads=[1,0,0,1], strides=[2,2]>(a, b, c)", 17,
         {"float[1,1,3,3] {1,2,3,4,5,6,7,8,9}", "float[1,1,2,2] {1,1,1,1}", "float[1] {100}"},
         {"float[1,1,2,2] {103,103,124,115}"});
  Expect("y = Conv<dilations=[2]>(a, b)", 17, {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,10}"},
         {"float[1,1,3] {31,42,53}"});
  Expect(R"(y = Conv<auto_pad="SAME_LOWER", strides=[2]>(a, b))", 17,
         {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,10}"}, {"float[1,1,3] {10,32,54}"});
  Expect(R"(y = Conv<auto_pad="SAME_UPPER", strides=[2]>(a, b))", 17,
         {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,10}"}, {"float[1,1,3] {21,43,5}"});
  Expect("y = Conv<group=2>(a, b)", 1, {"double[1,2,1] {1,10}", "double[4,1,1] {1,2,3,4}"},
         {"double[1,4,1] {1,2,30,40}"});
}

TEST(Operators, Pooling) {
  Expect("y = MaxPool<kernel_shape=[2], strides=[2], ceil_mode=1>(a)", 17,
         {"float[1,1,5] {1,2,3,4,5}"}, {"float[1,1,3] {2,4,5}"});
  Expect("y = MaxPool<kernel_shape=[1], strides=[3], ceil_mode=1>(a)", 17,
         {"float[1,1,5] {1,2,3,4,5}"}, {"float[1,1,2] {1,4}"});
  Expect("y, i = MaxPool<kernel_shape=[2], pads=[1,1]>(a)", 17, {"int8[1,2,2] {-128,-128,-1,0}"},
         {"int8[1,2,3] {-128,-128,-128,-1,0,0}", "int64[1,2,3] {0,0,1,2,3,3}"});
  Expect("y, i = MaxPool<kernel_shape=[2,2], storage_order=1>(a)", 17,
         {"float[1,1,3,3] {1,2,3,4,5,6,7,8,9}"},
         {"float[1,1,2,2] {5,6,8,9}", "int64[1,1,2,2] {4,7,5,8}"});
  Expect("y = AveragePool<kernel_shape=[2], pads=[1,0], strides=[2]>(a)", 17,
         {"float[1,1,5] {1,2,3,4,5}"}, {"float[1,1,3] {1,2.5,4.5}"});
  Expect(
      "y = AveragePool<kernel_shape=[4], pads=[1,0], strides=[4], ceil_mode=1, "
      "count_include_pad=1>(a)",
      17, {"float[1,1,5] {1,2,3,4,5}"}, {"float[1,1,2] {1.5,4.5}"});
  Expect("y = AveragePool<kernel_shape=[2], dilations=[3]>(a)", 19, {"float[1,1,5] {1,2,3,4,5}"},
         {"float[1,1,2] {2.5,3.5}"});
  Expect("y = GlobalAveragePool(a)", 17, {"float[1,1,3,3] {1,2,3,4,5,6,7,8,9}"},
         {"float[1,1,1,1] {5}"});
}

TEST(Operators, MatrixProducts) {
  Expect("y = MatMul(a, b)", 17, {"int32[2] {1,2}", "int32[2] {3,4}"}, {"int32 {11}"});
  Expect("y = MatMul(a, b)", 17, {"float[2] {1,10}", "float[2,3] {1,2,3,4,5,6}"},
         {"float[3] {41,52,63}"});
  Expect("y = MatMul(a, b)", 17, {"float[2,1,1,2] {1,2,3,4}", "float[2,2,1] {1,0,0,1}"},
         {"float[2,2,1,1] {1,2,3,4}"});
  Expect("y = Gemm<transA=1, alpha=2.0, beta=0.5>(a, b, c)", 17,
         {"float[2,3] {1,2,3,4,5,6}", "float[2,1] {1,1}", "float {2}"}, {"float[3,1] {11,15,19}"});
  Expect("y = Gemm<transB=1, alpha=0.5>(a, b)", 17, {"int64[1,2] {1,2}", "int64[1,2] {4,6}"},
         {"int64[1,1] {8}"});
}

TEST(Operators, Reductions) {
  Expect("y = ReduceMean<axes=[0,2], keepdims=0>(a)", 17, {"float[2,2,2] {1,2,3,4,5,6,7,8}"},
         {"float[2] {3.5,5.5}"});
  Expect("y = ReduceMean(a, b)", 18, {"float[2,3] {1,2,3,4,5,6}", "int64[1] {-1}"},
         {"float[2,1] {2,5}"});
  Expect("y = ReduceMean(a)", 18, {"int32[2,2] {1,2,3,4}"}, {"int32[1,1] {2}"});
  Expect("y = ReduceMean(a)", 18, {"int32[2] {2000000000,2000000002}"}, {"int32[1] {2000000001}"});
  Expect("y = ReduceSum<keepdims=0>(a, b)", 18, {"float[2,3] {1,2,3,4,5,6}", "int64[1] {0}"},
         {"float[3] {5,7,9}"});
  Expect("y = ReduceSum<noop_with_empty_axes=1>(a, b)", 18,
         {"float[2,3] {1,2,3,4,5,6}", "int64[0] {}"}, {"float[2,3] {1,2,3,4,5,6}"});
  Expect("y = ReduceProd(a, b)", 18, {"float[2,0] {}", "int64[1] {1}"}, {"float[2,1] {1,1}"});
  Expect("y = Softmax(a)", 11, {"float[1,2,2] {7,7,7,7}"}, {"float[1,2,2] {0.25,0.25,0.25,0.25}"});
  Expect("y = Softmax<axis=0>(a)", 13, {"float[2,2] {1000,0,1000,500}"},
         {"float[2,2] {0.5,0,0.5,1}"});
}

TEST(Operators, Normalization) {
  Expect("y = BatchNormalization<epsilon=0.0>(a, b, c, d, e)", 17,
         {"float[1,2,2] {1,3,5,9}", "float[2] {1,2}", "float[2] {0,10}", "float[2] {1,1}",
          "float[2] {4,16}"},
         {"float[1,2,2] {0,1,12,14}"});
  Expect("y, m, s = LayerNormalization<epsilon=0.0>(a, b)", 17,
         {"double[1,2] {1,5}", "double[2] {1,3}"},
         {"double[1,2] {-1,3}", "float[1,1] {3}", "float[1,1] {0.5}"});
}

TEST(Operators, Reshaping) {
  Expect("y = Reshape(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[3] {0,1,-1}"},
         {"float[2,1,3] {1,2,3,4,5,6}"});
  Expect("y = Reshape<allowzero=1>(a, b)", 17, {"float[0,3] {}", "int64[2] {7,0}"},
         {"float[7,0] {}"});
  Expect("y = Reshape<shape=[-1]>(a)", 1, {"float[2,3] {1,2,3,4,5,6}"}, {"float[6] {1,2,3,4,5,6}"});
  Expect("y = Flatten<axis=2>(a)", 17, {"float[2,3] {1,2,3,4,5,6}"}, {"float[6,1] {1,2,3,4,5,6}"});
  Expect("y = Unsqueeze(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[2] {-1,1}"},
         {"float[2,1,3,1] {1,2,3,4,5,6}"});
  Expect("y = Squeeze(a, b)", 17, {"bool[1,2,1] {0,1}", "int64[1] {-1}"}, {"bool[1,2] {0,1}"});
  Expect("y = Transpose(a)", 17, {"float[2,3] {1,2,3,4,5,6}"}, {"float[3,2] {1,4,2,5,3,6}"});
  Expect("y = Expand(a, b)", 17, {"float[2,1] {1,2}", "int64[3] {1,1,2}"},
         {"float[1,2,2] {1,1,2,2}"});
}

TEST(Operators, Slicing) {
  Expect("y = Slice<starts=[1], ends=[-1]>(a)", 9, {"float[5] {0,1,2,3,4}"}, {"float[3] {1,2,3}"});
  Expect(
      "y = Slice(a, b, c, , d)", 17,
      {"float[5] {0,1,2,3,4}", "int64[1] {-1}", "int64[1] {-9223372036854775807}", "int64[1] {-2}"},
      {"float[3] {4,2,0}"});
  Expect("y = Slice(a, b, c, d, e)", 17,
         {"float[2,3] {1,2,3,4,5,6}", "int64[1] {1}", "int64[1] {9223372036854775807}",
          "int64[1] {-1}", "int64[1] {9223372036854775807}"},
         {"float[2,1] {2,5}"});
  Expect("y = Slice(a, b, c)", 17, {"float[5] {0,1,2,3,4}", "int64[1] {4}", "int64[1] {2}"},
         {"float[0] {}"});
  Expect("y = Slice(a, b, c, , d)", 17,
         {"float[0] {}", "int64[1] {5}", "int64[1] {-9}", "int64[1] {-1}"}, {"float[0] {}"});
  Expect("y, z = Split<num_outputs=2>(a)", 18, {"float[5] {0,1,2,3,4}"},
         {"float[3] {0,1,2}", "float[2] {3,4}"});
  Expect("y, z = Split(a, b)", 13, {"float[5] {0,1,2,3,4}", "int64[2] {0,5}"},
         {"float[0] {}", "float[5] {0,1,2,3,4}"});
  Expect("y = Concat<axis=-1>(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "float[2,1] {7,8}"},
         {"float[2,4] {1,2,3,7,4,5,6,8}"});
  Expect("y = Pad(a, b, c, d)", 18,
         {"float[2,3] {1,2,3,4,5,6}", "int64[2] {-2,1}", "float {9}", "int64[1] {1}"},
         {"float[2,2] {3,9,6,9}"});
}

TEST(Operators, Gather) {
  Expect("y = Gather<axis=1>(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64 {-1}"},
         {"float[2] {3,6}"});
  Expect("y = Gather(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int32[2,1] {1,-2}"},
         {"float[2,1,3] {4,5,6,1,2,3}"});
  Expect("y = Gather<axis=1>(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[2,2] {0,2,1,1}"},
         {"float[2,2,2] {1,3,2,2,4,6,5,5}"});
  Expect("y = Gather(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[0] {}"}, {"float[0,3] {}"});
}

TEST(Operators, Constants) {
  Expect("y = Constant<value_ints=[1,2]>()", 17, {}, {"int64[2] {1,2}"});
  Expect("y = Constant<value_float=1.5>()", 17, {}, {"float {1.5}"});
  Expect("y = Shape<start=-9, end=-1>(a)", 17, {"float[2,3] {1,2,3,4,5,6}"}, {"int64[1] {2}"});
  Expect("y = Size(a)", 17, {"float[2,3] {1,2,3,4,5,6}"}, {"int64 {6}"});
  Expect("y, m = Dropout(a)", 17, {"float[2] {1,2}"}, {"float[2] {1,2}", "bool[2] {1,1}"});
}

}  // namespace
}  // namespace sylvite
