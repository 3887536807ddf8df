// Expected values are ONNX Runtime 1.32's.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <format>
#include <sstream>

#include "frontend/testing.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

// Gives elements to each input that is only a type, as in "float[2,3]".
Texts Filled(Texts inputs) {
  for (int k = 0; k < std::ssize(inputs); ++k) {
    std::string& text = inputs[k];
    if (text.ends_with('}')) continue;
    std::istringstream extents(text.substr(text.find('[') + 1));
    int count = 1;
    for (int extent = 0; extents >> extent; extents.ignore()) count *= extent;
    for (int i = 0; i < count; ++i) {
      const int root = i + 3 * k;
      text += std::format("{}{}", i == 0 ? " {" : ",", ((root * root + k) % 23 - 11) / 8.0);
    }
    text += '}';
  }
  return inputs;
}

struct Digest {
  std::string type;
  double sum;  // Of element i times cos(i).
};

void Expect(const std::string& node, const Texts& inputs, const std::vector<Digest>& outputs) {
  SCOPED_TRACE(node);
  std::vector<Tensor> got;
  ASSERT_NO_THROW(got = EvaluateNode(node, 14, Filled(inputs)));
  ASSERT_EQ(got.size(), outputs.size());
  for (size_t k = 0; k < got.size(); ++k) {
    double sum = 0;
    for (int64_t i = 0; i < got[k].count(); ++i) sum += got[k].DoubleAt(i) * std::cos(i);
    EXPECT_EQ(ToString(got[k].type()), outputs[k].type);
    EXPECT_NEAR(sum, outputs[k].sum, 2e-5) << "output " << k;
  }
}

void ExpectFault(const std::string& call, const Texts& inputs, const std::string& fault) {
  EXPECT_THAT(FaultOfNode("y = com.microsoft." + call, 14, Filled(inputs)), HasSubstr(fault))
      << call;
}

TEST(MicrosoftOperators, Gelus) {
  Expect("y = com.microsoft.Gelu(a)", {"float[5]"}, {{"f32[5]", -0.31871}});
  Expect("y = com.microsoft.BiasGelu(a, b)", {"float[2,5]", "float[5]"}, {{"f32[2,5]", 0.56598}});
  Expect("y = com.microsoft.FastGelu(a, b)", {"float[2,5]", "float[5]"}, {{"f32[2,5]", 0.56571}});
  Expect("y = com.microsoft.QuickGelu(a)", {"float[5]"}, {{"f32[5]", -0.33156}});
}

TEST(MicrosoftOperators, FusedProducts) {
  Expect(
      R"(y = com.microsoft.FusedConv<activation="Clip", activation_params=[-1.0, 2.0]>(a, b, c, d))",
      {"float[1,2,4,4]", "float[3,2,3,3]", "float[3]", "float[1,3,2,2]"},
      {{"f32[1,3,2,2]", -2.76497}});
  Expect(
      R"(y = com.microsoft.FusedGemm<transB=1, activation="LeakyRelu", activation_alpha=0.25>(a, b, c))",
      {"float[2,3]", "float[4,3]", "float[4]"}, {{"f32[2,4]", -1.42396}});
  Expect("y = com.microsoft.FusedMatMul<alpha=0.5, transA=1, transBatchA=1, transBatchB=1>(a, b)",
         {"float[4,2,3]", "float[4,2,5]"}, {{"f32[2,3,5]", -1.94657}});
}

TEST(MicrosoftOperators, LayerNorms) {
  Expect("y, m, s = LayerNormalization<axis=1>(a, b, c)",
         {"float[2,3,4]", "float[3,4]", "float[3,4]"},
         {{"f32[2,3,4]", -3.76463}, {"f32[2,1,1]", -0.64179}, {"f32[2,1,1]", 2.13785}});
  Expect("y, s = SimplifiedLayerNormalization(a, b)", {"float[2,3,4]", "float[4]"},
         {{"f32[2,3,4]", -2.52458}, {"f32[2,3,1]", -1.35142}});
  Expect("y = com.microsoft.SkipLayerNormalization(a, b, c, d, e)",
         {"float[2,3,4]", "float[3,4]", "float[4]", "float[4]", "float[4]"},
         {{"f32[2,3,4]", 1.24128}});
  Expect("y = com.microsoft.SkipSimplifiedLayerNormalization(a, b, c, d)",
         {"float[2,3,4]", "float[2,3,4]", "float[4]", "float[4]"}, {{"f32[2,3,4]", 2.07386}});
  Expect("y, n, s = com.microsoft.EmbedLayerNormalization(a, b, c, d, e, f, g, h)",
         {"int32[2,2] {1,2,0,4}", "int32[2,2] {0,1,1,1}", "float[5,4]", "float[3,4]", "float[2,4]",
          "float[4]", "float[4]", "int32[2,2] {1,0,1,1}"},
         {{"f32[2,2,4]", 2.06167}, {"i32[2]", 2.08060}, {"f32[2,2,4]", -0.87144}});
}

TEST(MicrosoftOperators, RotaryEmbedding) {
  Expect("y = com.microsoft.RotaryEmbedding(a, b, c, d)",
         {"float[2,3,8]", "int64[1] {2}", "float[5,2]", "float[5,2]"}, {{"f32[2,3,8]", 3.89998}});
  Expect(
      "y = com.microsoft.RotaryEmbedding<interleaved=1, num_heads=2, rotary_embedding_dim=4>(a, b, "
      "c, d)",
      {"float[1,2,3,6]", "int64[1,3] {4,0,2}", "float[5,2]", "float[5,2]"},
      {{"f32[1,2,3,6]", 3.06689}});
}

TEST(MicrosoftOperators, Attention) {
  Expect("y = com.microsoft.Attention<num_heads=2, qkv_hidden_sizes=[4,4,2]>(a, b, c, d)",
         {"float[2,3,4]", "float[4,10]", "float[10]", "int32[4] {3,2,1,0}"},
         {{"f32[2,3,2]", -0.73036}});
  Expect("y, p = com.microsoft.Attention<num_heads=2, unidirectional=1>(a, b, c, d, e)",
         {"float[1,2,4]", "float[4,12]", "float[12]", "int32[1,4] {0,1,1,1}", "float[2,1,2,2,2]"},
         {{"f32[1,2,4]", 3.51169}, {"f32[2,1,2,4,2]", -6.95514}});
  Expect("y = com.microsoft.MultiHeadAttention<num_heads=2>(a, b, c, d, e, f)",
         {"float[2,3,4]", "float[2,4,4]", "float[2,4,6]", "float[14]", "int32[2] {2,4}",
          "float[1,2,3,4]"},
         {{"f32[2,3,6]", 6.54975}});
  Expect(
      "y, k, v = com.microsoft.MultiHeadAttention<num_heads=2, unidirectional=1>(a, b, c, , , , d, "
      "e)",
      {"float[1,2,4]", "float[1,2,4]", "float[1,2,4]", "float[1,2,3,2]", "float[1,2,3,2]"},
      {{"f32[1,2,4]", 0.25632}, {"f32[1,2,5,2]", 0.26432}, {"f32[1,2,5,2]", -1.45422}});
}

TEST(MicrosoftOperators, GroupQueryAttention) {
  Expect(
      "y, k, v = com.microsoft.GroupQueryAttention<num_heads=2, kv_num_heads=1, do_rotary=1>(a, b, "
      "c, d, e, f, g, h, i)",
      {"float[2,1,32]", "float[2,1,16]", "float[2,1,16]", "float[2,1,6,16]", "float[2,1,6,16]",
       "int32[2] {4,2}", "int32 {5}", "float[6,8]", "float[6,8]"},
      {{"f32[2,1,32]", -0.44817}, {"f32[2,1,6,16]", -2.71354}, {"f32[2,1,6,16]", 2.01424}});
  Expect(
      "y, k, v = com.microsoft.GroupQueryAttention<num_heads=2, kv_num_heads=1, "
      "kv_cache_bit_width=0, local_window_size=2, softcap=1.5, smooth_softmax=1>(a, , , , , b, c)",
      {"float[1,4,32]", "int32[1] {3}", "int32 {4}"},
      {{"f32[1,4,16]", -1.50250}, {"f32[1,1,4,8]", -1.27184}, {"f32[1,1,4,8]", -2.86365}});
  Expect(
      "y, k, v = com.microsoft.GroupQueryAttention<num_heads=2, kv_num_heads=1, do_rotary=1>(a, , "
      ", , , b, c, d, e, f)",
      {"float[1,2,64]", "int32[1] {1}", "int32 {2}", "float[6,8]", "float[6,8]",
       "int64[1,2] {3,0}"},
      {{"f32[1,2,32]", -0.28619}, {"f32[1,1,2,16]", 0.90740}, {"f32[1,1,2,16]", -1.40791}});
}

TEST(MicrosoftOperators, AreCheckedAgainstTheirSchemas) {
  ExpectFault("Unheard(a)", {"float[2]"}, "not supported");
  ExpectFault("BiasGelu(a)", {"float[2]"}, "input size 1");
  ExpectFault("BiasGelu(a, b)", {"float[2]", "double[2]"}, "must have one type");
  ExpectFault("Gelu(a)", {"int32[1] {1}"}, "must be one of");
  ExpectFault("QuickGelu<alpha=2>(a)", {"float[2]"}, "alpha");
  ExpectFault("QuickGelu<beta=2.0>(a)", {"float[2]"}, "beta");
  ExpectFault("MultiHeadAttention(a)", {"float[2]"}, "num_heads");
}

TEST(MicrosoftOperators, RefuseWhatDoesNotFit) {
  ExpectFault("BiasGelu(a, b)", {"float[2]", "float[3]"}, "the bias has the shape [3]");
  ExpectFault(R"(FusedGemm<activation="Elu">(a, a))", {"float[2,2]"}, "parameters");
  ExpectFault("MultiHeadAttention<num_heads=0>(a, a, a)", {"float[1,2,4]"}, "num_heads is 0");
  ExpectFault("MultiHeadAttention<num_heads=3>(a, a, a)", {"float[1,2,4]"}, "not a multiple of 3");
  ExpectFault("MultiHeadAttention<num_heads=2>(a, a)", {"float[1,2,4]"}, "the value is missing");
  ExpectFault("MultiHeadAttention<num_heads=2>(a, a, a, , b)", {"float[1,2,4]", "int32[3] {1,1,1}"},
              "does not fit a batch of 1");
  ExpectFault("RotaryEmbedding(a, b, c, c)", {"float[1,1,4]", "int64[1,1] {-1}", "float[3,2]"},
              "out of range");
  ExpectFault("GroupQueryAttention<num_heads=1, kv_num_heads=1>(a, a, a, , , b, c)",
              {"float[1,1,4]", "int32[1] {2}", "int32 {3}"}, "seqlens_k does not fit");
}

}  // namespace
}  // namespace sylvite
