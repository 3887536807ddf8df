// Forms of the elementwise, random and signal operators that ONNX's own tests lack.

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <complex>
#include <numbers>
#include <random>
#include <set>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"

namespace sylvite {
namespace {

using Numbers = std::vector<double>;

Numbers NumbersOf(const Tensor& tensor) {
  Numbers numbers;
  for (int64_t i = 0; i < tensor.count(); ++i) numbers.push_back(tensor.DoubleAt(i));
  return numbers;
}

void Expect(const std::string& node, int opset, const std::vector<std::string>& inputs,
            const std::string& output) {
  const Tensor got = EvaluateNode(node, opset, inputs)[0];
  const Tensor want = ParseTensor(output);
  ASSERT_EQ(ToString(got.type()), ToString(want.type())) << node;
  for (int64_t i = 0; i < want.count(); ++i) {
    EXPECT_NEAR(got.DoubleAt(i), want.DoubleAt(i), 1e-6 * std::abs(want.DoubleAt(i)) + 1e-15)
        << node << " at " << i;
  }
}

std::vector<Tensor> RunGraph(const std::string& graph, const std::vector<Tensor>& inputs = {}) {
  return Evaluate(ImportModel(SaveModel(graph, 20)).graph, inputs);
}

TEST(Mod, IntegersNeverTrap) {
  const std::vector<std::string> inputs = {"int8[5] {-128,-7,7,5,-128}", "int8[5] {-1,3,-3,0,127}"};
  Expect("y = Mod(a, b)", 13, inputs, "int8[5] {0,2,-2,0,126}");
  Expect("y = Mod<fmod=1>(a, b)", 13, inputs, "int8[5] {0,-1,1,0,-1}");
}

TEST(Mod, FloatsAreExact) {
  std::mt19937_64 random(1);
  const Numbers special = {0, -0.0, 5e-324, 3e-310, -1, 3, 1.7e308, HUGE_VAL, NAN};
  Numbers x, y, rest;
  for (size_t i = 0; i < 2000; ++i) {
    const size_t count = special.size();
    x.push_back(i < count * count ? special[i / count] : std::bit_cast<double>(random()));
    y.push_back(i < 2 * count * count ? special[i % count] : std::bit_cast<double>(random()));
    rest.push_back(std::fmod(x[i], y[i]));
  }
  auto tensor = [](const Numbers& all) { return Tensor::FromDoubles(DType::kF64, {2000}, all); };
  const std::string graph = "g (double[n] x, double[n] y) => (double[n] z) {z = Mod<fmod=1>(x, y)}";
  EXPECT_TRUE(SameBits(RunGraph(graph, {tensor(x), tensor(y)})[0], tensor(rest)));
}

TEST(Mod, OfAnExtentIsAnExpression) {
  const Graph graph = ImportModel(SaveModel(R"(g (float[n] x) => (int64[1] y) <int64 k = {7}> {
    s = Shape(x)
    y = Mod(s, k) })"))
                          .graph;
  EXPECT_NE(graph.body.results[0]->From<FromDims>(), nullptr);
  EXPECT_EQ(Evaluate(graph, {Tensor(DType::kF32, {17})})[0].IntAt(0), 3);
}

TEST(Activations, NeitherCancelNorOverflow) {
  Expect("y = Elu<alpha=2.0>(a)", 1, {"float[3] {-1e-9,-200,200}"}, "float[3] {-2e-9,-2,200}");
  Expect("y = Softplus(a)", 1, {"float[2] {-20,200}"}, "float[2] {2.0611536e-9,200}");
  Expect("y = Mish(a)", 18, {"float[2] {-20,200}"}, "float[2] {-4.1223072e-8,200}");
  Expect("y = Celu<alpha=-2.0>(a)", 12, {"float[2] {-2,3}"}, "float[2] {-3.4365637,3}");
}

TEST(Activations, IntegersAndOldBroadcasting) {
  Expect("y = Shrink<bias=1.5, lambd=2.5>(a)", 9, {"int8[3] {-5,2,3}"}, "int8[3] {-3,0,1}");
  Expect("y = Sign(a)", 9, {"uint8[2] {0,200}"}, "uint8[2] {0,1}");
  const std::vector<std::string> inputs = {"float[1,2,2] {-1,-1,-1,4}", "float[2] {2,3}"};
  Expect("y = PRelu(a, b)", 6, inputs, "float[1,2,2] {-2,-2,-3,4}");
  Expect("y = PRelu(a, b)", 7, inputs, "float[1,2,2] {-2,-3,-2,4}");
}

TEST(Cumulative, RunsAlongAnyAxis) {
  Expect("y = CumSum<exclusive=1, reverse=1>(a, b)", 14,
         {"int32[1,3,2] {1,2,3,4,5,6}", "int32[1] {-2}"}, "int32[1,3,2] {8,10,5,6,0,0}");
  Expect("y = CumProd(a, b)", 26, {"uint32[2] {65537,65536}", "int64 {0}"},
         "uint32[2] {65537,65536}");
  Expect("y = CumSum(a, b)", 14, {"float[2,0] {}", "int64 {0}"}, "float[2,0] {}");
}

TEST(Det, PivotsAndTakesSingularMatrices) {
  Expect("y = Det(a)", 11, {"float[2,3,3] {0,2,0,3,0,0,1,1,4, 0,1,2,0,3,4,0,5,6}"},
         "float[2] {-24,0}");
  Expect("y = Det(a)", 11, {"double[0,0] {}"}, "double {1}");
}

TEST(Dft, AgreesWithItsDefinitionAtEveryLength) {
  const Graph graph =
      ImportModel(SaveModel(R"(g (double[1,n,2] x) => (double[1,n,2] y, double[1,n,2] z) {
    y = DFT(x)
    z = DFT<inverse=1>(y) })"))
          .graph;
  std::mt19937 random(1);
  for (int n : {1, 2, 3, 4, 6, 8, 30, 31, 37, 64, 74, 127, 400}) {
    Numbers x(2 * n);
    for (double& part : x) part = std::uniform_real_distribution<double>(-1, 1)(random);
    const auto results = Evaluate(graph, {Tensor::FromDoubles(DType::kF64, {1, n, 2}, x)});
    for (int k = 0; k < n; ++k) {
      std::complex<double> sum;
      for (int j = 0; j < n; ++j) {
        sum += std::complex(x[2 * j], x[2 * j + 1]) *
               std::polar(1.0, -2 * std::numbers::pi * (j * k % n) / n);
      }
      ASSERT_NEAR(results[0].DoubleAt(2 * k), sum.real(), 1e-12) << n;
      ASSERT_NEAR(results[0].DoubleAt(2 * k + 1), sum.imag(), 1e-12) << n;
    }
    for (int i = 0; i < 2 * n; ++i) ASSERT_NEAR(results[1].DoubleAt(i), x[i], 1e-14) << n;
  }
}

TEST(Dft, CutsAndFillsToItsLength) {
  Expect("y = DFT<onesided=1>(a, b)", 20, {"float[2,1] {1,2}", "int32 {4}"},
         "float[3,2] {3,0,1,-2,-1,0}");
  Expect("y = DFT(a, b, c)", 20, {"float[3,1,1] {1,2,9}", "int64 {2}", "int64 {-3}"},
         "float[2,1,2] {3,0,-1,0}");
  Expect("y = DFT<onesided=1, inverse=1>(a, b)", 20, {"float[2,2] {6,0,-1.5,0}", "int32 {3}"},
         "float[3,1] {1,2.5,2.5}");
  EXPECT_EQ(FaultOfNode("y = DFT<axis=2>(a)", 17, {"float[1,1,2] {1,2}"}),
            "axis cannot be the last, which holds the parts");
}

TEST(Stft, TakesComplexSignals) {
  Expect("y = STFT<onesided=0>(a, b, c)", 17,
         {"float[1,3,2] {1,0,0,1,2,0}", "int64 {1}", "float[2] {1,2}"},
         "float[1,2,2,2] {1,2,1,-2,4,1,-4,1}");
}

// The values are those of numpy.random.RandomState(5).
TEST(Random, AStatedSeedGivesNumPysNumbers) {
  Expect("y = RandomUniformLike<seed=5.0>(a)", 17, {"double[2] {0,0}"},
         "double[2] {0.22199317108973948,0.8707323061773764}");
  Expect("y = RandomNormalLike<seed=5.0, dtype=1>(a)", 17, {"int8[3] {0,0,0}"},
         "float[3] {0.44122749,-0.33087015,2.43077119}");
  Expect("y = Dropout<seed=5>(a, , b)", 13, {"float[2] {3,4}", "bool {1}"}, "float[2] {0,8}");
}

TEST(Random, NodesAndTripsHaveStreamsOfTheirOwn) {
  std::set<double> all;
  for (const Tensor& result :
       RunGraph(R"(g () => (double[4] a, double[4] b, double[3,3,4] c) <int64 n = {3}> {
    a = RandomUniform<shape=[4], dtype=11>()
    b = RandomUniform<shape=[4], dtype=11>()
    c = Loop(n, "") <body = outer (int64 i, bool p) => (bool q, double[3,4] d) {
      q = Identity(p)
      d = Loop(n, "") <body = inner (int64 j, bool r) => (bool s, double[4] e) {
        s = Identity(r)
        e = RandomUniform<shape=[4], dtype=11, seed=1.0>() }> }> })")) {
    for (double number : NumbersOf(result)) all.insert(number);
  }
  EXPECT_EQ(all.size(), 44);
}

TEST(Random, FollowsItsDistribution) {
  const auto results = RunGraph(R"(g () => (float[9999] a, bool[9999] b, int32[1,9999] c)
      <float p = {0.25}, int64[1] n = {9999}, float[1,4] logs = {-999, 100, -999, 101.0986}> {
    a = RandomNormal<shape=[9999], mean=3.0, scale=2.0>()
    chances = Expand(p, n)
    b = Bernoulli<dtype=9>(chances)
    c = Multinomial<sample_size=9999>(logs) })");
  const double means[] = {3, 0.25, 2.5}, variances[] = {4, 0.1875, 0.75};
  for (size_t i = 0; i < results.size(); ++i) {
    double mean = 0, variance = 0;
    for (double x : NumbersOf(results[i])) {
      mean += x / 9999;
      variance += (x - means[i]) * (x - means[i]) / 9999;
    }
    EXPECT_NEAR(mean, means[i], 0.04 * std::sqrt(variances[i])) << i;
    EXPECT_NEAR(variance, variances[i], 0.06 * variances[i]) << i;
  }
}

TEST(Random, DropoutChecksItsRatioOnlyInTraining) {
  Expect("y = Dropout(a, b, c)", 13, {"float[1] {2}", "float {1}", "bool {0}"}, "float[1] {2}");
  EXPECT_EQ(FaultOfNode("y = Dropout(a, b, c)", 13, {"float[1] {2}", "float {1}", "bool {1}"}),
            "ratio must be at least 0 and less than 1");
}

}  // namespace
}  // namespace sylvite
