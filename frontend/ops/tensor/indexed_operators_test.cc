// Expected values are worked out from the ONNX specification, and must match to the bit.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"

namespace sylvite {
namespace {

using Texts = std::vector<std::string>;

std::vector<double> Elements(const Tensor& tensor) {
  std::vector<double> elements(tensor.count());
  for (int64_t i = 0; i < tensor.count(); ++i) elements[i] = tensor.DoubleAt(i);
  return elements;
}

void Expect(const std::string& node, int opset, const Texts& inputs, const Texts& outputs) {
  SCOPED_TRACE(node + " of " + inputs[0]);
  std::vector<Tensor> got;
  ASSERT_NO_THROW(got = EvaluateNode(node, opset, inputs));
  ASSERT_EQ(got.size(), outputs.size());
  for (size_t i = 0; i < got.size(); ++i) {
    EXPECT_TRUE(SameBits(got[i], ParseTensor(outputs[i])))
        << ToString(got[i].type()) << testing::PrintToString(Elements(got[i])) << " is not "
        << outputs[i];
  }
}

void ExpectFault(const std::string& node, const Texts& inputs, const std::string& fault) {
  EXPECT_THAT(FaultOfNode(node, 18, inputs), testing::HasSubstr(fault)) << node;
}

// Both when compiling, if the inputs are constants, and when running.
void ExpectBadIndex(const std::string& node, const Texts& inputs) {
  ExpectFault(node, inputs, "is out of range");
  EXPECT_THAT(
      [&] { EvaluateNode(node, 18, inputs); },
      testing::Throws<CheckFailed>(testing::Field(&CheckFailed::failure, Failure::kBadIndex)));
}

constexpr const char* kGrid = "int32[2,3] {1,2,3,4,5,6}";

TEST(Indexed, Gather) {
  Expect("y = Gather<axis=-1>(a, b)", 13, {kGrid, "int32 {-1}"}, {"int32[2] {3,6}"});
  Expect("y = Gather(a, b)", 1, {kGrid, "int64[1] {1}"}, {"int32[1,3] {4,5,6}"});
  Expect("y = Gather<axis=1>(a, b)", 13, {kGrid, "int64[2,1,2] {0,-3,2,1}"},
         {"int32[2,2,1,2] {1,1,3,2,4,4,6,5}"});
  Expect("y = Gather(a, b)", 13, {kGrid, "int64[0] {}"}, {"int32[0,3] {}"});
  ExpectBadIndex("y = Gather(a, b)", {kGrid, "int64 {2}"});
  ExpectBadIndex("y = Gather(a, b)", {kGrid, "int32[2] {0,-3}"});
  ExpectBadIndex("y = Gather(a, b)", {kGrid, "int64[1] {4294967296}"});
}

TEST(Indexed, GatherElements) {
  Expect("y = GatherElements<axis=1>(a, b)", 13, {kGrid, "int32[2,2] {2,0,-2,1}"},
         {"int32[2,2] {3,1,5,5}"});
  Expect("y = GatherElements(a, b)", 11, {kGrid, "int64[3,2] {1,0,0,1,-1,-1}"},
         {"int32[3,2] {4,2,1,5,4,5}"});
  ExpectBadIndex("y = GatherElements(a, b)", {kGrid, "int64[1,1] {2}"});
  ExpectFault("y = GatherElements(a, b)", {kGrid, "int64[1,4] {0,0,0,0}"}, "do not fit data");
}

TEST(Indexed, GatherND) {
  Expect("y = GatherND(a, b)", 11, {kGrid, "int64[2,2] {1,-3,0,2}"}, {"int32[2] {4,3}"});
  Expect("y = GatherND(a, b)", 13, {kGrid, "int64[2] {-1,1}"}, {"int32 {5}"});
  Expect("y = GatherND(a, b)", 13, {kGrid, "int64[2,1,1] {1,0}"}, {"int32[2,1,3] {4,5,6,1,2,3}"});
  Expect("y = GatherND<batch_dims=1>(a, b)", 13, {kGrid, "int64[2,2,1] {2,0,1,1}"},
         {"int32[2,2] {3,1,5,5}"});
  // The flat place, 3, would be within the data.
  ExpectBadIndex("y = GatherND(a, b)", {kGrid, "int64[1,2] {0,3}"});
  ExpectFault("y = GatherND(a, b)", {kGrid, "int64[3] {0,0,0}"}, "too many for shape [2,3]");
}

TEST(Indexed, ScatterElements) {
  Expect("y = Scatter(a, b, c)", 9, {kGrid, "int32[1,2] {1,-2}", "int32[1,2] {8,9}"},
         {"int32[2,3] {1,9,3,8,5,6}"});
  const Texts twice = {kGrid, "int64[2,2] {1,1,0,-3}", "int32[2,2] {8,9,-2,3}"};
  for (const auto& [reduction, result] : {std::pair{"none", "1,9,3,3,5,6"},
                                          {"add", "1,19,3,5,5,6"},
                                          {"mul", "1,144,3,-24,5,6"},
                                          {"min", "1,2,3,-2,5,6"},
                                          {"max", "1,9,3,4,5,6"}}) {
    Expect(std::string("y = ScatterElements<axis=1, reduction=\"") + reduction + "\">(a, b, c)", 18,
           twice, {std::string("int32[2,3] {") + result + "}"});
  }
  Expect(R"(y = ScatterElements<reduction="max">(a, b, c))", 18,
         {"uint64[1] {1}", "int64[1] {0}", "uint64[1] {18446744073709551615}"},
         {"uint64[1] {18446744073709551615}"});
  // Only in index order is the 1 absorbed.
  Expect(R"(y = ScatterElements<reduction="add">(a, b, c))", 16,
         {"float[1] {1}", "int64[2] {0,0}", "float[2] {1e30,-1e30}"}, {"float[1] {0}"});
  ExpectBadIndex("y = ScatterElements(a, b, c)", {kGrid, "int64[1,1] {-3}", "int32[1,1] {0}"});
}

TEST(Indexed, ScatterND) {
  Expect("y = ScatterND(a, b, c)", 11, {kGrid, "int64[1,1] {-1}", "int32[1,3] {7,8,9}"},
         {"int32[2,3] {1,2,3,7,8,9}"});
  Expect("y = ScatterND(a, b, c)", 13,
         {"bool[2,2] {0,0,0,1}", "int64[2,2] {0,1,1,1}", "bool[2] {1,0}"}, {"bool[2,2] {0,1,0,0}"});
  Expect(R"(y = ScatterND<reduction="add">(a, b, c))", 16,
         {"uint8[2] {200,1}", "int64[2,1] {0,0}", "uint8[2] {50,10}"}, {"uint8[2] {4,1}"});
  ExpectBadIndex("y = ScatterND(a, b, c)", {kGrid, "int64[1,2] {0,3}", "int32[1] {0}"});
  ExpectFault("y = ScatterND(a, b, c)", {kGrid, "int64[1,1] {0}", "int32[1,2] {0,0}"},
              "updates has the shape [1,2], but needs [1,3]");
}

TEST(Unique, FlattenedSortedOrNot) {
  const Texts x = {"int64[2,3] {2,-1,-1,3,2,-1}"};
  Expect("y, i, v, n = Unique(a)", 11, x,
         {"int64[3] {-1,2,3}", "int64[3] {1,0,3}", "int64[6] {1,0,0,2,1,0}", "int64[3] {3,2,1}"});
  Expect("y, i, v, n = Unique<sorted=0>(a)", 11, x,
         {"int64[3] {2,-1,3}", "int64[3] {0,1,3}", "int64[6] {0,1,1,2,0,1}", "int64[3] {2,3,1}"});
  Expect("y = Unique(a)", 11, {"bool[3] {1,0,1}"}, {"bool[2] {0,1}"});
  Expect("y, i = Unique(a)", 11, {"uint8 {7}"}, {"uint8[1] {7}", "int64[1] {0}"});
  Expect("y, i, v = Unique(a)", 11, {"float[0] {}"}, {"float[0] {}", "int64[0] {}", "int64[0] {}"});
}

TEST(Unique, AlongAnAxis) {
  // Its slices are (1,5,0,2), (1,4,9,9) and (1,5,0,2).
  const Texts x = {"int8[2,3,2] {1,5,1,4,1,5, 0,2,9,9,0,2}"};
  Expect("y, i, v, n = Unique<axis=1>(a)", 11, x,
         {"int8[2,2,2] {1,4,1,5,9,9,0,2}", "int64[2] {1,0}", "int64[3] {1,0,1}", "int64[2] {1,2}"});
  Expect("y, i, v, n = Unique<axis=-2, sorted=0>(a)", 11, x,
         {"int8[2,2,2] {1,5,1,4,0,2,9,9}", "int64[2] {0,1}", "int64[3] {0,1,0}", "int64[2] {2,1}"});
}

TEST(Unique, ZerosAndNaNAsInNumPy) {
  Expect("y, i, v, n = Unique(a)", 11, {"float[6] {nan,-0.0,inf,0.0,nan,-2}"},
         {"float[4] {-2,-0.0,inf,nan}", "int64[4] {5,1,2,0}", "int64[6] {3,1,2,1,3,0}",
          "int64[4] {1,2,1,2}"});
  Expect("y = Unique<axis=0>(a)", 11, {"double[3,2] {1,nan,1,2,1,nan}"},
         {"double[3,2] {1,2,1,nan,1,nan}"});
}

TEST(Unique, OutputsInTheMiddleMayBeOmitted) {
  const Graph graph =
      ImportModel(SaveModel("g (float[m] x) => (int64[k] n) { y, , , n = Unique<sorted=0>(x) }"))
          .graph;
  EXPECT_EQ(Evaluate(graph, {ParseTensor("float[3] {5,1,5}")})[0], ParseTensor("int64[2] {2,1}"));
}

TEST(Searching, NonZeroAndCompress) {
  Expect("y = NonZero(a)", 13, {"float[2,1,2] {-0.0,nan,3,0}"}, {"int64[3,2] {0,1,0,0,1,0}"});
  Expect("y = NonZero(a)", 9, {"bool[2] {0,0}"}, {"int64[1,0] {}"});
  Expect("y = NonZero(a)", 13, {"int32 {4}"}, {"int64[0,1] {}"});
  Expect("y = Compress(a, b)", 9, {kGrid, "bool[4] {0,1,0,1}"}, {"int32[2] {2,4}"});
  Expect("y = Compress<axis=-1>(a, b)", 11, {kGrid, "bool[4] {1,0,1,0}"}, {"int32[2,2] {1,3,4,6}"});
  ExpectBadIndex("y = Compress<axis=0>(a, b)", {kGrid, "bool[3] {1,0,1}"});
}

TEST(Searching, TopKIsStableAndPutsNaNHighest) {
  const std::string x = "float[5] {0.0,nan,-0.0,-inf,2}";
  Expect("y, i = TopK(a, b)", 11, {x, "int64[1] {4}"},
         {"float[4] {nan,2,0.0,-0.0}", "int64[4] {1,4,0,2}"});
  Expect("y, i = TopK<largest=0>(a, b)", 11, {x, "int64[1] {2}"},
         {"float[2] {-inf,0.0}", "int64[2] {3,0}"});
  Expect("y, i = TopK(a, b)", 10, {x, "int64[1] {0}"}, {"float[0] {}", "int64[0] {}"});
  Expect("y, i = TopK<k=1, axis=0>(a)", 1, {"double[2,2] {1,4,3,2}"},
         {"double[1,2] {3,4}", "int64[1,2] {1,0}"});
  ExpectFault("y, i = TopK(a, b)", {x, "int64[1] {6}"}, "K is not in 0..5");
}

TEST(Searching, ArgMaxAndArgMin) {
  Expect("y = ArgMax<axis=1>(a)", 13, {"float[2,3] {1,nan,nan,7,2,7}"}, {"int64[2,1] {1,0}"});
  Expect("y = ArgMin<select_last_index=1, keepdims=0>(a)", 13, {"int8[3,2] {1,0,1,5,2,6}"},
         {"int64[2] {1,0}"});
  ExpectFault("y = ArgMax(a)", {"float[0] {}"}, "axis 0 is empty");
}

TEST(Searching, NonMaxSuppression) {
  // The second box is half of the first, by flipped corners. The third is apart.
  const std::string boxes = "float[1,3,4] {0,0,2,2, 2,1,0,0, 5,5,6,6}";
  const std::string scores = "float[1,2,3] {0.9,0.8,0.1, 0.2,0.7,0.7}";
  Expect("y = NonMaxSuppression(a, b, c, d)", 11, {boxes, scores, "int64 {9}", "float {0.4}"},
         {"int64[4,3] {0,0,0, 0,0,2, 0,1,1, 0,1,2}"});
  Expect("y = NonMaxSuppression(a, b, c, d, e)", 11,
         {boxes, scores, "int64 {2}", "float {0.5}", "float {0.75}"},
         {"int64[2,3] {0,0,0, 0,0,1}"});
  Expect("y = NonMaxSuppression(a, b)", 10, {boxes, scores}, {"int64[0,3] {}"});
}

TEST(Range, CountsWithoutOverflow) {
  Expect("y = Range(a, b, c)", 11, {"int16 {10}", "int16 {3}", "int16 {-3}"},
         {"int16[3] {10,7,4}"});
  Expect("y = Range(a, b, c)", 11, {"int32 {5}", "int32 {1}", "int32 {1}"}, {"int32[0] {}"});
  Expect("y = Range(a, b, c)", 11, {"float {1}", "float {2.25}", "float {0.5}"},
         {"float[3] {1,1.5,2}"});
  Expect("y = Range(a, b, c)", 11,
         {"int64 {-9000000000000000000}", "int64 {9000000000000000000}",
          "int64 {9000000000000000000}"},
         {"int64[2] {-9000000000000000000,0}"});
  ExpectFault("y = Range(a, b, c)", {"int64 {0}", "int64 {1}", "int64 {0}"}, "delta is 0");
  ExpectFault("y = Range(a, b, c)", {"float {0}", "float {nan}", "float {1}"}, "the length is not");
}

TEST(Moves, TileAndPadModes) {
  Expect("y = Tile(a, b)", 13, {"int32[2,1] {1,2}", "int64[2] {2,2}"},
         {"int32[4,2] {1,1,2,2,1,1,2,2}"});
  Expect("y = Tile(a, b, c)", 1, {"float[1,2] {1,2}", "float {2}", "float {1}"},
         {"float[1,4] {1,2,1,2}"});
  const std::string x = "int32[3] {1,2,3}";
  Expect(R"(y = Pad<mode="reflect">(a, b))", 19, {x, "int64[2] {5,1}"},
         {"int32[9] {2,1,2,3,2,1,2,3,2}"});
  Expect(R"(y = Pad<mode="wrap">(a, b))", 19, {x, "int64[2] {-1,3}"}, {"int32[5] {2,3,2,3,2}"});
  Expect(R"(y = Pad<mode="edge">(a, b))", 19, {x, "int64[2] {2,-1}"}, {"int32[4] {1,1,1,2}"});
  ExpectFault(R"(y = Pad<mode="edge">(a, b))", {x, "int64[2] {-3,1}"}, "no elements to pad with");
}

TEST(Resize, Modes) {
  Expect(R"(y = Resize<mode="linear">(a, , b))", 13, {"float[2,2] {0,4,inf,inf}", "float[2] {1,2}"},
         {"float[2,4] {0,1,3,4,inf,inf,inf,inf}"});
  Expect(R"(y = Resize<mode="linear", coordinate_transformation_mode="align_corners">(a, , , b))",
         13, {"uint8[2] {0,10}", "int64[1] {4}"}, {"uint8[4] {0,3,7,10}"});
  Expect(R"(y = Resize<mode="linear", antialias=1>(a, , , b))", 18,
         {"float[4] {0,8,16,24}", "int64[1] {2}"}, {"float[2] {5,19}"});
  Expect(R"(y = Resize<coordinate_transformation_mode="asymmetric", nearest_mode="floor">(a, , b))",
         13, {"int64[10] {0,1,2,3,4,5,6,7,8,9}", "float[1] {0.7}"}, {"int64[7] {0,1,2,4,5,7,8}"});
  Expect("y = Upsample<scales=[2.0]>(a)", 7, {"float[2] {1,2}"}, {"float[4] {1,1,2,2}"});
  ExpectFault("y = Resize(a, , b)", {"float[1] {1}", "float[1] {0}"}, "a scale is not positive");
  ExpectFault("y = Resize(a)", {"float[1] {1}"}, "either scales or sizes");
}

}  // namespace
}  // namespace sylvite
