#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "frontend/testing.h"

namespace sylvite {
namespace {

void Expect(const std::string& node, int opset, const std::vector<std::string>& inputs,
            const std::string& fault) {
  EXPECT_THAT(FaultOfNode(node, opset, inputs), testing::HasSubstr(fault)) << node;
}

TEST(OperatorFaults, Types) {
  Expect("y = Add(a, b)", 17, {"float[5] {0,1,2,3,4}", "double {1}"},
         R"(inputs "a" and "b" must have one type, but are f32 and f64)");
  Expect("y = Sqrt(a)", 17, {"int64[1] {1}"},
         R"(input "a" is i64, but must be one of: f16, bf16, f32, f64)");
  Expect("y = Sum(a, , a)", 17, {"float[5] {0,1,2,3,4}"}, "input 1 (data_0) is missing");
  Expect("y = Cast<to=14>(a)", 19, {"float[5] {0,1,2,3,4}"},
         "element type COMPLEX64 is not supported yet");
  Expect("y = Cast<to=99>(a)", 19, {"float[5] {0,1,2,3,4}"}, "99 is not an ONNX element type");
  Expect("y = Gelu(a)", 17, {"float[5] {0,1,2,3,4}"}, "ONNX has no such operator in this opset");
}

TEST(OperatorFaults, Attributes) {
  Expect("y = Relu<slope=1>(a)", 17, {"float[5] {0,1,2,3,4}"}, "Unrecognized attribute: slope");
  Expect("y = Concat(a)", 17, {"float[5] {0,1,2,3,4}"}, "Required attribute 'axis' is missing");
  Expect("y = Constant()", 17, {}, "it needs one value, but has 0");
  Expect(R"(y = Gelu<approximate="fast">(a))", 20, {"float[5] {0,1,2,3,4}"},
         R"(approximate is "fast")");
  Expect(R"(y = Pad<mode="mirror">(a, b))", 17, {"float[5] {0,1,2,3,4}", "int64[2] {1,1}"},
         R"(there is no mode "mirror")");
  Expect("y = LayerNormalization<stash_type=7>(a, a)", 17, {"float[5] {0,1,2,3,4}"},
         "stash_type is i64");
}

TEST(OperatorFaults, Shapes) {
  Expect("y = Add(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "float[5] {0,1,2,3,4}"},
         "shapes [2,3] and [5] do not broadcast");
  Expect("y = Add(a, b)", 6, {"float[2,3] {1,2,3,4,5,6}", "float[3] {1,2,3}"},
         "shapes [2,3] and [3] differ, and broadcast is not set");
  Expect("y = Add<broadcast=1, axis=1>(a, a)", 6, {"float[2,3] {1,2,3,4,5,6}"},
         "shape [2,3] does not fit in [2,3] from axis 1");
  Expect("y = MatMul(a, a)", 17, {"float[2,3] {1,2,3,4,5,6}"},
         "shapes [2,3] and [2,3] cannot be multiplied");
  Expect("y = Gemm(a, a)", 17, {"float[5] {0,1,2,3,4}"}, "A must be a matrix");
  Expect("y = Gemm(a, a, b)", 17, {"float[1,1] {1}", "float[5] {0,1,2,3,4}"},
         "shape [5] does not broadcast to [1,1]");
  Expect("y = Concat<axis=0>(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "float[5] {0,1,2,3,4}"},
         "shapes [2,3] and [5] cannot be joined along axis 0");
  Expect("y = Clip(a, a)", 17, {"float[5] {0,1,2,3,4}"}, "min must be a scalar");
  Expect("y = Reshape(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[2] {4,-1}"},
         "shape [2,3] cannot be reshaped to [4,-1]");
  Expect("y = Reshape(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[2] {-2,-3}"},
         "cannot be reshaped to [-2,-3]");
  Expect("y = Reshape(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[2] {-1,-1}"},
         "more than one -1");
  Expect("y = Reshape(a, b)", 17, {"float[0,3] {}", "int64[2] {0,-1}"}, "-1 is ambiguous");
  Expect("y = Reshape(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[1,1] {6}"},
         "the shape must be a list");
  Expect("y = ConstantOfShape(a)", 17, {"int64[1] {-1}"}, "the shape has a negative element");
  Expect("y = ConstantOfShape(a)", 17, {"int64[3] {2000000000,2000000000,2000000000}"},
         "has more than 2147483647 elements");
  Expect("y = Pad(a, b)", 17, {"float[5] {0,1,2,3,4}", "int64[2] {-3,-3}"},
         "pads remove more than axis 0 holds");
  Expect("y = Pad(a, b)", 17, {"float[5] {0,1,2,3,4}", "int64[1] {1}"},
         "pads has 1 elements, but needs 2");
  Expect("y, z = Split(a)", 13, {"float[5] {0,1,2,3,4}"},
         "an extent of 5 cannot be split into [3,3]");
  Expect("y, z = Split(a, b)", 13, {"float[5] {0,1,2,3,4}", "int64[1] {5}"},
         "split has 1 elements, but the node has 2 outputs");
  Expect("y = Split<num_outputs=2>(a)", 18, {"float[5] {0,1,2,3,4}"}, "num_outputs is 2");
}

TEST(OperatorFaults, Axes) {
  Expect("y = Softmax<axis=2>(a)", 17, {"float[2,3] {1,2,3,4,5,6}"},
         "axis 2 is out of range for rank 2");
  Expect("y = ReduceMean<axes=[1,-1]>(a)", 17, {"float[2,3] {1,2,3,4,5,6}"},
         "axis 1 is listed twice");
  Expect("y = ReduceMean<axes=[0,0]>(a)", 17, {"float[5] {0,1,2,3,4}"},
         "there are 2 axes, but the rank is 1");
  Expect("y = Squeeze(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "int64[1] {0}"},
         "axis 0 of shape [2,3] is not 1");
  Expect("y = Transpose<perm=[0,0]>(a)", 17, {"float[2,3] {1,2,3,4,5,6}"},
         "perm [0,0] is not an order of the axes");
  Expect("y = Slice(a, b, b, b, b)", 17, {"float[5] {0,1,2,3,4}", "int64[1] {0}"}, "a step is 0");
  Expect("y = Slice(a, b, c)", 17, {"float[5] {0,1,2,3,4}", "int64[1] {0}", "int64[2] {1,1}"},
         "ends has 2 elements, but starts has 1");
  Expect("y = Gather(a, b)", 17, {"float[5] {0,1,2,3,4}", "int64[2] {0,5}"},
         "index 5 is out of range for an extent of 5");
  Expect("y = Gather(a, b)", 17, {"float[5] {0,1,2,3,4}", "int64 {-6}"},
         "index -6 is out of range for an extent of 5");
}

TEST(OperatorFaults, Windows) {
  Expect("y = Conv(a, a)", 17, {"float[2,3] {1,2,3,4,5,6}"},
         "the input has the shape [2,3], but needs a rank of at least 3");
  Expect("y = Conv<group=2>(a, b)", 17, {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"},
         "does not fit weights of shape [1,1,2] with group 2");
  Expect("y = Conv<group=0>(a, b)", 17, {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"},
         "group is 0");
  Expect("y = Conv<kernel_shape=[3]>(a, b)", 17, {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"},
         "kernel_shape is [3], but the weights have");
  Expect("y = Conv(a, b, c)", 17,
         {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}", "float[5] {0,1,2,3,4}"},
         "the bias has the shape [5], but there are 1 output channels");
  Expect("y = Conv<strides=[0]>(a, b)", 17, {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"},
         "strides holds 0");
  Expect("y = Conv<pads=[1]>(a, b)", 17, {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"},
         "pads has 1 elements");
  Expect(R"(y = Conv<auto_pad="SAME">(a, b))", 17,
         {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"}, R"(auto_pad is "SAME")");
  Expect(R"(y = Conv<auto_pad="VALID", pads=[1,1]>(a, b))", 17,
         {"float[1,1,5] {1,2,3,4,5}", "float[1,1,2] {1,1}"}, "pads cannot be combined");
  Expect("y = MaxPool<kernel_shape=[6]>(a)", 17, {"float[1,1,5] {1,2,3,4,5}"},
         "a window of 6 does not fit axis 2");
}

}  // namespace
}  // namespace sylvite
