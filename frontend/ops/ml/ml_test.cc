#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <numeric>
#include <random>

#include "frontend/file/tensor_file.h"
#include "frontend/import.h"
#include "frontend/ops/ml/forest.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "support/error.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using Texts = std::vector<std::string>;

void ExpectTensors(const std::vector<Tensor>& got, const Texts& outputs) {
  ASSERT_EQ(got.size(), outputs.size());
  for (size_t i = 0; i < got.size(); ++i) {
    const Tensor want = ParseTensor(outputs[i]);
    ASSERT_EQ(ToString(got[i].type()), ToString(want.type()));
    for (int64_t at = 0; at < want.count(); ++at) {
      EXPECT_NEAR(got[i].DoubleAt(at), want.DoubleAt(at), 1e-5) << outputs[i] << " at " << at;
    }
  }
}

// `node` is what follows the domain.
void Expect(const std::string& node, int opset, const Texts& inputs, const Texts& outputs) {
  SCOPED_TRACE(node);
  const std::string names = outputs.size() == 1 ? "y" : "y, z";
  ExpectTensors(EvaluateNode(names + " = ai.onnx.ml." + node, opset, inputs), outputs);
}

TEST(Ml, PreparesFeatures) {
  Expect("Scaler<offset=[1.0], scale=[2.0,3.0]>(a)", 1, {"int64[2] {2,3}"}, {"float[2] {2,6}"});
  Expect("Imputer<imputed_value_int64s=[7,8], replaced_value_int64=-1>(a)", 1,
         {"int32[2,2] {-1,0,1,-1}"}, {"int32[2,2] {7,0,1,8}"});
  Expect(R"(Normalizer<norm="L1">(a))", 1, {"float[2,2] {1,-3,0,0}"},
         {"float[2,2] {0.25,-0.75,0,0}"});
  Expect(R"(Normalizer<norm="L1">(a))", 1, {"int32[1,2] {-2147483648,0}"}, {"float[1,2] {-1,0}"});
  Expect("FeatureVectorizer<inputdimensions=[1,3]>(a, b)", 1,
         {"int32[2] {1,2}", "int32[1,2] {3,4}"}, {"float[1,4] {1,3,4,0}"});
  Expect("ArrayFeatureExtractor(a, b)", 1, {R"(string[2] {"p","q"})", "int64[2,1] {1,1}"},
         {R"(string[1,2] {"q","q"})"});
}

TEST(Ml, LooksUpCategories) {
  Expect(R"(LabelEncoder<classes_strings=["p","q"]>(a))", 1, {"int64[2] {1,2}"},
         {R"(string[2] {"q","_Unused"})"});
  Expect("LabelEncoder<keys_floats=[0.0,1.5,1.5], values_int64s=[1,2,3]>(a)", 4,
         {"float[3] {-0.0,1.5,2}"}, {"int64[3] {1,3,-1}"});
  Expect(R"(CategoryMapper<cats_strings=["pp","p"], cats_int64s=[4,5]>(a))", 1,
         {R"(string[3] {"p","ppp","pp"})"}, {"int64[3] {5,-1,4}"});
  Expect("OneHotEncoder<cats_int64s=[4,2]>(a)", 1, {"float[2] {2.5,3}"}, {"float[2,2] {0,1,0,0}"});
  EXPECT_THAT(
      FaultOfNode("y = ai.onnx.ml.OneHotEncoder<cats_int64s=[4], zeros=0>(a)", 1, {"int64[1] {3}"}),
      HasSubstr("no known category"));
}

TEST(Ml, TakesAndGivesMaps) {
  const Graph graph = ImportModel(SaveModel(R"(g (map(int64, float) m) => (dense, sparse, zipped) {
    dense = ai.onnx.ml.CastMap(m)
    sparse = ai.onnx.ml.CastMap<cast_to="TO_STRING", map_form="SPARSE", max_map=3>(m)
    row = ai.onnx.ml.DictVectorizer<int64_vocabulary=[2,7,2]>(m)
    zipped = ai.onnx.ml.ZipMap<classlabels_strings=["p","q","r"]>(row)
  })"))
                          .graph;
  ExpectTensors(
      EvaluateWithStrings(graph, {ParseTensor("int64[2] {2,0}"), ParseTensor("float[2] {1.5,4}")}),
      {"float[1,2] {4,1.5}", R"(string[1,3] {"4","","1.5"})", "float[1,3] {1.5,0,1.5}"});
  EXPECT_EQ(std::get<Texts>(graph.outputs[2].labels), (Texts{"p", "q", "r"}));
}

TEST(Ml, ReadsScoresByTheirLabels) {
  const Container saved = {.labels = ParseTensor(R"(string[2] {"p","q"})")};
  const NamedValue scores = {"y", {ParseTensor("float[2,2] {1,2,3,4}")}};
  const std::string maps = EncodeValueProto(scores, saved);
  const Container swapped = {.labels = ParseTensor(R"(string[2] {"q","p"})")};
  ExpectTensors(DecodeValueProto(maps, swapped, {}).tensors, {"float[2,2] {2,1,4,3}"});
  ExpectTensors(DecodeValueProto(EncodeValueProto(scores, {}), saved, {}).tensors,
                {"float[2,2] {1,2,3,4}"});
  EXPECT_THROW(DecodeValueProto(maps, {.labels = ParseTensor("int64[2] {1,2}")}, {}), UserError);
}

TEST(Ml, ClassifiesLinearly) {
  Expect(R"(LinearClassifier<coefficients=[1.0,0.0,0.0,1.0], intercepts=[0.0,1.0],
            classlabels_strings=["p","q"], post_transform="SOFTMAX">(a))",
         1, {"float[2,2] {1,0,0,0}"},
         {R"(string[2] {"p","q"})", "float[2,2] {0.5,0.5,0.268941,0.731059}"});
  Expect(
      R"(LinearRegressor<coefficients=[1.0,0.0,2.0], targets=3, post_transform="SOFTMAX_ZERO">(a))",
      1, {"float[1] {1}"}, {"float[1,3] {0.268941,0,0.731059}"});
}

TEST(Ml, SupportVectorMachines) {
  const std::string machine = R"(SVMClassifier<classlabels_ints=[5,6,7], vectors_per_class=[1,1,1],
      support_vectors=[0.0,1.0,2.0], coefficients=[1.0,-1.0,-1.0,1.0,1.0,-1.0], rho=[0.0,0.0,0.0],
      kernel_type="RBF", kernel_params=[1.0,0.0,0.0])";
  Expect(machine + ">(a)", 1, {"float[1,1] {1}"},
         {"int64[1] {6}", "float[1,3] {-0.632121,0,0.632121}"});
  // Pairs that are all even leave the classes even.
  Expect(machine + ", prob_a=[0.0,0.0,0.0], prob_b=[0.0,0.0,0.0]>(a)", 1, {"float[1,1] {2}"},
         {"int64[1] {7}", "float[1,3] {0.333333,0.333333,0.333333}"});
}

TEST(Ml, TwoClassesShareOneScore) {
  const std::string stump = R"(TreeEnsembleClassifier<classlabels_int64s=[5,6],
      nodes_treeids=[0,0,0], nodes_nodeids=[0,1,2], nodes_featureids=[0,0,0],
      nodes_values=[0.0,0.0,0.0], nodes_modes=["BRANCH_LEQ","LEAF","LEAF"],
      nodes_truenodeids=[1,0,0], nodes_falsenodeids=[2,0,0], class_treeids=[0,0],
      class_nodeids=[1,2], class_ids=[0,0], )";
  Expect(stump + "class_weights=[0.25,0.75]>(a)", 3, {"float[2,1] {0,1}"},
         {"int64[2] {5,6}", "float[2,2] {0.75,0.25,0.25,0.75}"});
  Expect(stump + R"(class_weights=[-2.0,0.0], base_values=[1.0], post_transform="LOGISTIC">(a))", 3,
         {"float[2,1] {0,1}"},
         {"int64[2] {5,6}", "float[2,2] {0.731059,0.268941,0.268941,0.731059}"});
}

bool Passes(const Forest::Node& node, double x) {
  const double limit = node.threshold;
  const bool outcomes[] = {x <= limit, x<limit, x >= limit, x> limit, x == limit, x != limit,
                           std::ranges::count(node.members, x) > 0};
  return outcomes[static_cast<int>(node.test)] || (std::isnan(x) && node.nan_passes);
}

double Predict(const Forest& forest, double x) {
  std::vector<double> weights;
  for (int64_t at : forest.roots) {
    while (forest.nodes[at].test != Forest::Test::kLeaf) {
      at = Passes(forest.nodes[at], x) ? forest.nodes[at].if_true : forest.nodes[at].if_false;
    }
    weights.push_back(forest.nodes[at].votes[0].weight);
  }
  const double sum = std::reduce(weights.begin(), weights.end());
  const double results[] = {sum / std::ssize(weights), sum, std::ranges::min(weights),
                            std::ranges::max(weights)};
  return results[static_cast<int>(forest.aggregate)];
}

TEST(Forest, AgreesWithAPlainWalk) {
  const std::vector<double> values = {-INFINITY, -1, -0.0, 0, 0.5, 2, INFINITY, NAN};
  std::mt19937 random(1);
  auto below = [&](size_t count) { return static_cast<int64_t>(random() % count); };
  auto any_value = [&] { return values[below(values.size())]; };
  for (int trial = 0; trial < 200; ++trial) {
    Forest forest = {.targets = 1, .aggregate = static_cast<Forest::Aggregate>(trial % 4)};
    for (int i = 0; i < 4; ++i) forest.nodes.push_back({.votes = {{0, i * 16.0 - 16}}});
    for (int count = 1 + trial % 11; count > 0; --count) {
      const size_t known = forest.nodes.size();
      forest.roots.push_back(std::ssize(forest.nodes));
      forest.nodes.push_back({static_cast<Forest::Test>(below(7)),
                              below(2) == 0,
                              0,
                              any_value(),
                              {any_value(), any_value(), any_value()},
                              below(known),
                              below(known)});
    }
    const Tensor x = Tensor::FromDoubles(trial % 3 == 0 ? DType::kF64 : DType::kF32,
                                         {std::ssize(values), 1}, values);
    Graph graph = {.inputs = {{"x", x.type().shape}}, .outputs = {{"y"}}};
    Builder b(graph.body);
    graph.body.results = {EmitForest(b, forest, graph.body.AddParameter(x.type()))};
    const Tensor y = Evaluate(graph, {x})[0];
    for (int64_t i = 0; i < y.count(); ++i) {
      ASSERT_NEAR(y.DoubleAt(i), Predict(forest, values[i]), 1e-4) << trial << ": " << values[i];
    }
  }
}

TEST(Forest, RefusesACycle) {
  const Forest forest = {.nodes = {{.test = Forest::Test::kAtMost}}, .roots = {0}, .targets = 1};
  Region region;
  Builder b(region);
  EXPECT_THAT([&] { EmitForest(b, forest, region.AddParameter({DType::kF32, {1, 1}})); },
              testing::ThrowsMessage<UserError>(HasSubstr("cycle")));
}

}  // namespace
}  // namespace sylvite
