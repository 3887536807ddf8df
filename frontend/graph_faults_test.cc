// Faults of nodes whose inputs are not constants, and of whole graphs.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "support/error.h"

namespace sylvite {
namespace {

void ExpectOfGraph(const std::string& graph, const std::string& fault, int opset = 17) {
  EXPECT_THAT([&] { ImportModel(SaveModel(graph, opset)); },
              testing::ThrowsMessage<UserError>(testing::HasSubstr(fault)));
}

void Expect(const std::string& nodes, int opset, const std::string& fault) {
  const std::string inputs = R"(
      float s, float[2] v, float[2,2] m, float[1,1,2] x, float[1,1,2,2] image, int64 i,
      int64[1] one, int64[n] list, int64[1,1] grid, bool c, string[1] word, seq(float[2]) vs)";
  ExpectOfGraph(std::format("g ({}) => (y) {{ {} }}", inputs, nodes), fault, opset);
}

TEST(GraphFaults, WrongCountsAndRanks) {
  Expect("y = CenterCropPad(m, one)", 18, "the shape has 1 elements, but needs 2");
  Expect(R"(y = Einsum<equation="i,i">(v))", 17,
         "the equation has 2 terms, but the node has 1 inputs");
  Expect("y = GatherND<batch_dims=2>(m, grid)", 17, "batch_dims is 2, but the rank is 2");
  Expect("y = Resize(m, , , one)", 17, "sizes has 1 elements, but needs 2");
  Expect("y = Resize<axes=[1,-1]>(m, , v)", 18, "axis 1 is listed twice");
  Expect("y = Tile(m, one)", 17, "repeats has 1 elements, but the rank is 2");
  Expect("y = SplitToSequence(m, grid)", 17,
         "split must be a scalar or a list, but has the shape [1,1]");
  Expect("y = STFT(v, i, , i)", 17,
         "the signal has the shape [2], but must be [batch, length, 1 or 2]");
  Expect("y = TensorScatter<axis=1>(x, m)", 24,
         "update has the shape [2,2], but needs a rank of 3");
  Expect("many = Constant<value_ints=[99999]>()  long = Expand(one, many)  y = Reshape(m, long)",
         17, "has 99999 elements, and the limit is");
  Expect(R"(y = TfIdfVectorizer<mode="IDF", min_gram_length=1, max_gram_length=1, max_skip_count=0,
      pool_int64s=[1,2], ngram_counts=[0], ngram_indexes=[0,1], weights=[1.0]>(one))",
         17, "weights has 1 elements, but needs 2");
  Expect("y = ai.onnx.ml.LabelEncoder<keys_int64s=[1,2], values_int64s=[1]>(one)", 17,
         "has 1 elements, but needs 2");
}

TEST(GraphFaults, WrongAttributes) {
  Expect("y = LpPool<p=0, kernel_shape=[1]>(x)", 17, "p is 0, but must be positive");
  Expect("y = LpPool(x)", 1, "it needs the attribute kernel_shape");
  Expect("y = TensorScatter<axis=0>(x, x)", 24, "axis cannot be the batch's");
  Expect("y = QuantizeLinear<block_size=-1>(v, s)", 21, "block_size is -1, but must be a count");
  Expect("y = QuantizeLinear<precision=7>(v, s)", 23, "precision cannot be i64");
  Expect("y = Attention<softmax_precision=7>(image, image, image)", 23,
         "softmax_precision is i64, but must be a float");
  Expect("y = RandomNormalLike<dtype=7>(v)", 17, "dtype is i64, but must be a float");
  Expect("y = Multinomial<sample_size=-1>(m)", 17, "sample_size is -1, but must be a count");
  Expect("y = Multinomial<dtype=1>(m)", 17, "dtype is f32, but must be i32 or i64");
  Expect(R"(w = Transpose<perm=[0,2,1]>(x)  r = MatMul(x, w)
      y = RNN<hidden_size=1, clip=0.0>(x, x, r))",
         17, "clip is 0, but must be positive");
  Expect("y = Optional<type=optional(float[1])>()", 17,
         "type must be a tensor or a sequence, with an element type");
  Expect(R"(y = com.microsoft.Tokenizer<mark=0, mincharnum=0, pad_value="", tokenexp="a">(word))",
         17, "mincharnum must be positive");
  Expect(R"(y = ai.onnx.ml.LabelEncoder<keys_int64s=[1], values_int64s=[1],
      default_tensor=float[1] {1}>(one))",
         17, "default_tensor is f32[1], but must be one i64");
  Expect("y = Constant<value=float[99999,99999] {1}>()", 17,
         R"(attribute "value": shape [99999,99999] is negative or has more than)");
}

TEST(GraphFaults, WhatIsNotSupported) {
  Expect(R"(y = com.microsoft.FusedConv<activation="Odd">(x, x))", 17,
         R"(the activation "Odd" is not supported)");
  Expect(R"(y = StringNormalizer<locale="tr_TR", case_change_action="UPPER">(word))", 17,
         R"(locale "tr_TR" has its own rules of case)");
  Expect("y = SequenceMap<body = f (a) => (b) { b = Cast<to=8>(a) }>(vs)", 17,
         "a body that gives strings other than those of its inputs");
  Expect("y = com.microsoft.nchwc.ReorderInput(image)", 17, "with ORT_ENABLE_EXTENDED instead");
  Expect("y = Relu<odd: tensors=[]>(x)", 17, "type TENSORS is not supported yet");
  Expect(R"(y, z = CausalConvWithState<activation="odd">(x, x))", 27,
         "ONNX's definition does not cover");
  Expect("y = com.microsoft.Attention<num_heads=1, do_rotary=1>(x, m, v)", 17,
         "do_rotary is not supported");
}

TEST(GraphFaults, WrongLoops) {
  Expect("y = Loop<body = f (trip, go, a) => (go, b) { b = Unsqueeze(a, one) }>(i, c, v)", 17,
         "may reach 17, but the limit is 16");
  Expect("y = Loop<body = f (trip, go, a) => (s, a) {}>(i, c, v)", 17,
         "its body's condition is f32, not bool");
  Expect("y = Loop<body = f (trip, go, a) => (vs, a) {}>(i, c, v)", 17,
         "the condition cannot be a sequence");
}

TEST(GraphFaults, WrongPortsAndFunctions) {
  ExpectOfGraph("g (x) => (y) { y = Neg(x) }", "the file does not give its element type");
  ExpectOfGraph("g (map(int64, float) m) => (m) {}", "a map as an output is not supported");
  const std::string function = R"(<domain: "com.example", opset_import: ["": 17]> f (a) => (a) {})";
  ExpectOfGraph("g (float x) => (y) { y = com.example.f(x) }" + function + function,
                R"(function "f" is defined twice)");
  ExpectOfGraph(R"(g () => (w) <uint8[2] w = ["location": "w.bin", "offset": "two"]> {})",
                R"(its external data has the offset "two", which is not a size)");
}

}  // namespace
}  // namespace sylvite
