#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>
#include <map>

#include "frontend/testing.h"

namespace sylvite {
namespace {

void Expect(const std::string& node, int opset, const std::vector<std::string>& inputs,
            const std::string& fault) {
  EXPECT_THAT(FaultOfNode(node, opset, inputs), testing::HasSubstr(fault)) << node;
}

std::string Ones(const std::vector<int>& shape, const std::string& type = "float") {
  std::string extents, elements;
  int count = 1;
  for (const int extent : shape) {
    extents += std::format("{}{}", extents.empty() ? "" : ",", extent);
    count *= extent;
  }
  for (int i = 0; i < count; ++i) elements += i == 0 ? "1" : ",1";
  return std::format("{}[{}] {{{}}}", type, extents, elements);
}

void ExpectOfMl(const std::string& node, const std::string& input, const std::string& fault) {
  Expect("y = ai.onnx.ml." + node + "(a)", 3, {input}, fault);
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
  Expect("y, mean, variance = BatchNormalization(a, b, b, b, b)", 14, {Ones({1, 1}), Ones({1})},
         "it has 3 outputs, but computes 1");
  Expect("y = Constant()", 17, {}, "it needs one value, but has 0");
  Expect(R"(y = Gelu<approximate="fast">(a))", 20, {"float[5] {0,1,2,3,4}"},
         R"(approximate is "fast")");
  Expect(R"(y = Pad<mode="mirror">(a, b))", 17, {"float[5] {0,1,2,3,4}", "int64[2] {1,1}"},
         R"(mode is "mirror", but must be one of: constant, edge, reflect, wrap)");
  Expect("y = LayerNormalization<stash_type=7>(a, a)", 17, {"float[5] {0,1,2,3,4}"},
         "stash_type is i64");
}

TEST(OperatorFaults, Shapes) {
  Expect("y = MaxPool<kernel_shape=[1,1]>(a)", 17, {Ones({1, 1, 2})},
         "kernel_shape has 2 elements, but an input of shape [1,1,2] needs 1");
  Expect("y = Add(a, b)", 17, {"float[2,3] {1,2,3,4,5,6}", "float[5] {0,1,2,3,4}"},
         "shapes [2,3] and [5] do not broadcast");
  Expect("y = Add(a, b)", 6, {"float[2,3] {1,2,3,4,5,6}", "float[3] {1,2,3}"},
         "shapes [2,3] and [3] differ, and broadcast is not set");
  Expect("y = Add<broadcast=1, axis=1>(a, a)", 6, {"float[2,3] {1,2,3,4,5,6}"},
         "shape [2,3] does not fit in [2,3] from axis 1");
  Expect("y = MatMul(a, a)", 17, {"float[2,3] {1,2,3,4,5,6}"},
         "shapes [2,3] and [2,3] cannot be multiplied");
  Expect("y = Gemm(a, a)", 17, {"float[5] {0,1,2,3,4}"}, "B must be a matrix");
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
  const std::string image = Ones({1, 1, 2, 2});
  Expect("y = ConvTranspose(a, b)", 17, {image, Ones({1, 1, 0, 1})}, "the kernel is empty");
  Expect("y, i = MaxPool<kernel_shape=[5000], pads=[4999,4999]>(a)", 17, {Ones({1, 1, 2})},
         "Indices are limited to windows of 4096 elements");
  Expect(R"(y = Resize<coordinate_transformation_mode="tf_crop_and_resize">(a, , b))", 17,
         {image, Ones({4})}, "tf_crop_and_resize needs roi");
  Expect("y = AffineGrid(a, b)", 20, {Ones({1, 2, 3}), Ones({3}, "int64")},
         "size has 3 elements, but needs 4 or 5");
}

TEST(OperatorFaults, Positions) {
  const std::string square = Ones({2, 2});
  Expect(R"(y = Einsum<equation="i1">(a))", 17, {square}, "may hold only letters and one ellipsis");
  Expect("y = NonMaxSuppression<center_point_box=2>(a, b)", 17, {Ones({1, 1, 4}), Ones({1, 1, 1})},
         "center_point_box is 2, not 0 or 1");
  Expect("y = EyeLike<dtype=8>(a)", 17, {square}, "dtype must be a number's or bool");
  Expect("y = ReverseSequence<batch_axis=0>(a, b)", 17, {square, Ones({2}, "int64")},
         "one of batch_axis and time_axis must be 0, and the other 1");
  Expect("y = Reshape(a)", 1, {square}, "it has no shape");
  Expect(R"(y = ScatterElements<reduction="mean">(a, b, a))", 18, {square, Ones({2, 2}, "int64")},
         R"(there is no reduction "mean")");
  Expect("y = Compress(a, b)", 17, {square, Ones({1, 1}, "bool")},
         "condition must be a list, but has the shape [1,1]");
}

TEST(OperatorFaults, Generators) {
  Expect("y = RandomNormal<dtype=8, shape=[1]>()", 17, {}, "dtype cannot be string");
  Expect("y = RandomNormal<shape=[-1]>()", 17, {}, "shape holds -1, which is no extent");
  Expect("y = Multinomial(a)", 17, {Ones({2})},
         "the input must be a matrix, but has the shape [2]");
  Expect("y = HannWindow<output_datatype=9>(a)", 17, {"int64 {4}"},
         "output_datatype cannot be bool");
}

TEST(OperatorFaults, Layers) {
  const std::string cube = Ones({1, 1, 1}), heads = Ones({1, 2, 1, 2});
  Expect("y = RNN<hidden_size=-1>(a, a, a)", 17, {cube}, "hidden_size is -1");
  Expect(R"(y = RNN<activations=["Gelu"]>(a, a, a))", 17, {cube},
         R"(ONNX has no activation "Gelu")");
  Expect(R"(y = RNN<activations=["Tanh", "Tanh", "Tanh"]>(a, a, a))", 17, {cube},
         "it has 3 activations, but needs 1");
  Expect("y = Attention(a, a, a, , a)", 23, {heads},
         "past_key and past_value must be given together");
  Expect("y = Attention<qk_matmul_output_mode=4>(a, a, a)", 23, {heads},
         "qk_matmul_output_mode is 4, not in 0..3");
  Expect("y = Attention(a, a, a)", 23, {cube}, "it needs the attribute q_num_heads");
  Expect("y = Attention<q_num_heads=0, kv_num_heads=1>(a, a, a)", 23, {cube},
         "q_num_heads is 0, which is outside 1..");
  Expect("y = com.microsoft.Attention<num_heads=1, qkv_hidden_sizes=[1]>(a, b)", 17,
         {cube, Ones({1, 3})}, "qkv_hidden_sizes must be three counts");
  Expect(R"(y = com.microsoft.FusedConv<activation="LeakyRelu">(a, a))", 17, {cube},
         "needs more than 0 parameters");
  Expect(
      "y, k, v = com.microsoft.GroupQueryAttention<num_heads=3, kv_num_heads=2>(a, a, a, , , b, b)",
      17, {cube, Ones({1}, "int32")}, "num_heads is 3, which is no multiple of kv_num_heads, 2");
  Expect("y = com.microsoft.RotaryEmbedding<rotary_embedding_dim=2>(a, b, c, c)", 17,
         {Ones({1, 1, 4}), Ones({1, 1}, "int64"), Ones({2, 1})},
         "rotary_embedding_dim needs num_heads");
}

TEST(OperatorFaults, Quantisation) {
  const std::string scale = "float {1}", zero = "uint8 {0}", bytes = Ones({1, 1}, "uint8");
  Expect("y = QuantizeLinear<output_dtype=6>(a, a)", 21, {scale}, "i32 is not a quantised type");
  Expect("y = QuantizeLinear<output_dtype=3>(a, a, b)", 21, {scale, zero},
         "output_dtype is i8, but the zero point is u8");
  Expect("y = com.microsoft.QGemm(a, b, c, a, b, c, , b)", 17, {bytes, scale, zero},
         "y_scale and y_zero_point must be given together");
  Expect("y = com.microsoft.QLinearAveragePool(a, b, c, b, c)", 17,
         {Ones({1, 1, 2}, "uint8"), scale, zero}, "attribute kernel_shape is missing");
  Expect("y = com.microsoft.QLinearConcat<axis=0>(b, c, a, c, c)", 17, {bytes, scale, zero},
         "inputs 2 to 4 must be a tensor of u8, its scale and its zero point");
  for (const auto& [attributes, fault] :
       {std::pair("bits=3, block_size=16", "bits is 3, not 2, 4 or 8"),
        std::pair("bits=4, block_size=1", "a block of 1 does not fill whole bytes"),
        std::pair("bits=4, block_size=16, weight_prepacked=1",
                  "its weights are packed for a GPU")}) {
    Expect(std::format("y = com.microsoft.MatMulNBits<K=16, N=1, {}>(a, b, c)", attributes), 17,
           {Ones({1, 16}), Ones({1, 1, 8}, "uint8"), Ones({1})}, fault);
  }
}

TEST(OperatorFaults, Bodies) {
  const std::string list = Ones({2}), yes = "bool {1}";
  const std::string negate = "body = f (float x) => (z) { z = Neg(x) }";
  Expect("y, z = If<then_branch = t () => (b) {}, else_branch = e () => (b) {}>(a)", 17,
         {yes, list}, "it has 2 outputs, but then_branch has 1");
  Expect("y = Loop<" + negate + ">(, a, b)", 17, {yes, list},
         "its body has 1 inputs, but must have 3");
  Expect("y = Loop<body = f (int64 i, bool c, float[2] x) => (c) {}>(, a, b)", 17, {yes, list},
         "its body has 1 outputs, but needs 2");
  Expect("y = Loop<body = f (int64 i, bool c, float[2] x) => (c, i) {}>(, a, b)", 17, {yes, list},
         "is a tensor of f32, but also a tensor of i64");
  Expect("y = Scan<num_scan_inputs=2, " + negate + ">(a)", 17, {list},
         "num_scan_inputs is 2, but must lie in 1..1");
  Expect("y = Scan<num_scan_inputs=1, scan_input_axes=[0,0], " + negate + ">(a)", 17, {list},
         "scan_input_axes has 2 elements, but must have 1");
  Expect("y = Scan<num_scan_inputs=1, scan_input_directions=[2], " + negate + ">(a)", 17, {list},
         "each of scan_input_directions must be 0 or 1");
  Expect("y = Optional()", 17, {}, "it needs an input or the attribute type");
  Expect("y = SequenceConstruct(a)", 17, {Ones(std::vector(17, 1))},
         "a tensor in a sequence can have at most 16 axes, but this one has 17");
}

TEST(OperatorFaults, Text) {
  const std::string word = R"(string[1] {"a"})";
  Expect(R"(y = StringNormalizer<case_change_action="TITLE">(a))", 17, {word},
         R"(case_change_action is "TITLE")");
  Expect(R"(y = com.microsoft.Tokenizer<mark=0, mincharnum=1, pad_value="">(a))", 17, {word},
         "it needs either tokenexp or separators");
  Expect("y = RegexFullMatch(a)", 20, {word}, "it needs the attribute pattern");
  for (const auto& [pattern, fault] : std::vector<std::pair<std::string, std::string>>{
           {R"(a\\)", "it ends too early"},
           {R"(\\é)", "only an ASCII character can follow"},
           {R"(\\y)", R"(RE2 has no \y)"},
           {"[[:vowel:]]", "there is no class"},
           {"[z-a]", "a range of characters runs backwards"},
           {"\\\\xg", "\\x is not followed by a character's number"},
           {"(?P<>a)", "a group's name is empty"},
           {std::string(2000, '('), "its groups are more than"},
           {"a{3,2}", "the counts of a repeat must be in order"}}) {
    Expect(std::format(R"(y = RegexFullMatch<pattern="{}">(a))", pattern), 20, {word}, fault);
  }
}

TEST(OperatorFaults, Ngrams) {
  const auto expect = [](const std::string& attributes, const std::string& fault, int shortest = 1,
                         int skips = 0, int rank = 1) {
    Expect(std::format(R"(y = TfIdfVectorizer<mode="TF", min_gram_length={}, max_gram_length=2, )"
                       "max_skip_count={}, {}>(a)",
                       shortest, skips, attributes),
           17, {Ones(std::vector(rank, 1), "int64")}, fault);
  };
  expect("ngram_counts=[0], ngram_indexes=[0]", "it needs either pool_strings or pool_int64s");
  expect("pool_int64s=[1], ngram_counts=[1,0], ngram_indexes=[0]",
         "ngram_counts must be rising positions in the pool");
  expect("pool_int64s=[1], ngram_counts=[0,0], ngram_indexes=[0]", "its 2-grams are not whole");
  expect("pool_int64s=[1], ngram_counts=[0], ngram_indexes=[-1]",
         "ngram_indexes must be positions in 0..");
  expect("pool_int64s=[1,2], ngram_counts=[0], ngram_indexes=[0]",
         "ngram_indexes is too short for the pool");
  const std::string sound = "pool_int64s=[1], ngram_counts=[0], ngram_indexes=[0]";
  expect(sound, "min_gram_length must lie in 1..max_gram_length", /*shortest=*/3);
  expect(sound, "max_skip_count is negative", 1, /*skips=*/-1);
  expect(sound, "its input must have 1 or 2 axes, not 3", 1, 0, /*rank=*/3);
}

TEST(OperatorFaults, Features) {
  const std::string row = Ones({1, 2});
  ExpectOfMl("OneHotEncoder", row, "it needs exactly one of: cats_");
  ExpectOfMl("FeatureVectorizer<inputdimensions=[-1]>", row, "inputdimensions holds -1");
  ExpectOfMl("Imputer<imputed_value_int64s=[1]>", row,
             "its input is f32, but its imputed values are i64");
  ExpectOfMl("LabelEncoder<keys_int64s=[1], values_int64s=[1]>", row,
             "its input is f32, but its keys are i64");
  ExpectOfMl("LinearRegressor<coefficients=[1.0]>", Ones({1, 1, 1}),
             "its input must have the shape [N,C] or [C], not [1,1,1]");
  ExpectOfMl("LinearRegressor<coefficients=[1.0], targets=2>", row,
             "coefficients has 1 elements, which are not 2 vectors");
  ExpectOfMl("SVMRegressor<coefficients=[1.0, 1.0]>", row, "it needs the attribute rho");
  Expect("y, z = ai.onnx.ml.SVMClassifier<classlabels_ints=[1], vectors_per_class=[1]>(a)", 3,
         {row}, "it needs at least 2 classes");
  Expect("y, z = ai.onnx.ml.SVMClassifier<classlabels_ints=[1,2], vectors_per_class=[-1,2]>(a)", 3,
         {row}, "vectors_per_class holds -1");
}

// A stump whose attributes are sound, but for those in `changes`.
void ExpectOfStump(std::map<std::string, std::string> changes, const std::string& fault) {
  changes.insert({{"n_targets", "1"},
                  {"nodes_treeids", "[0,0]"},
                  {"nodes_nodeids", "[0,1]"},
                  {"nodes_modes", R"(["BRANCH_LEQ","LEAF"])"},
                  {"nodes_featureids", "[0,0]"},
                  {"nodes_values", "[0.0,0.0]"},
                  {"nodes_truenodeids", "[1,0]"},
                  {"nodes_falsenodeids", "[1,0]"},
                  {"target_treeids", "[0]"},
                  {"target_nodeids", "[1]"},
                  {"target_ids", "[0]"},
                  {"target_weights", "[1.0]"}});
  std::string list;
  for (const auto& [name, value] : changes) list += (list.empty() ? "" : ", ") + name + "=" + value;
  ExpectOfMl("TreeEnsembleRegressor<" + list + ">", Ones({1, 2}), fault);
}

TEST(OperatorFaults, Trees) {
  ExpectOfStump({{"nodes_modes", R"(["FORK","LEAF"])"}}, R"(there is no node mode "FORK")");
  ExpectOfStump({{"target_ids", "[3]"}}, "a leaf votes for target 3, but there are 1");
  ExpectOfStump({{"nodes_nodeids", "[0,0]"}}, "tree 0 has node 0 twice");
  ExpectOfStump({{"nodes_truenodeids", "[7,0]"}}, "tree 0 has no node 7");
  ExpectOfStump({{"nodes_truenodeids", "[0,0]"}}, "a tree has a cycle");
  ExpectOfStump({{"nodes_featureids", "[-1,0]"}}, "there is no feature -1");
  ExpectOfStump({{"n_targets", "0"}}, "the number of targets is 0, but must lie in 1..");
  ExpectOfStump({{"nodes_values_as_tensor", "double[2] {0,0}"}},
                "it has both nodes_values and nodes_values_as_tensor");
  ExpectOfStump({{"base_values_as_tensor", R"(string[1] {"a"})"}},
                "it has strings in place of numbers");

  const auto numbered = [](const std::string& attributes) {
    return "y = ai.onnx.ml.TreeEnsemble<n_targets=1, leaf_targetids=[0], leaf_weights=float[1] "
           "{1}, "
           "nodes_featureids=[0], nodes_splits=float[1] {0}, nodes_trueleafs=[1], "
           "nodes_truenodeids=[0], nodes_falseleafs=[1], nodes_falsenodeids=[0], " +
           attributes + ">(a)";
  };
  Expect(numbered("tree_roots=[5], nodes_modes=uint8[1] {0}"), 5, {Ones({1, 2})},
         "there is no node 5");
  Expect(numbered("tree_roots=[0], nodes_modes=uint8[1] {9}"), 5, {Ones({1, 2})},
         "nodes_modes holds 9, which is not in 0..6");
  Expect(numbered("tree_roots=[0], nodes_modes=uint8[1] {6}"), 5, {Ones({1, 2})},
         "membership_values has too few sets");
}

}  // namespace
}  // namespace sylvite
