#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/passes/passes.h"
#include "support/error.h"

namespace sylvite {
namespace {

using testing::HasSubstr;

// As ONNX's text spells a tensor's elements: whole numbers from `least` to `most`, times `step`.
std::string Elements(int count, int least, int most, double step = 1) {
  std::mt19937 random(count);
  std::string text;
  for (int i = 0; i < count; ++i)
    text += std::format("{}{}", i == 0 ? "{" : ",",
                        (least + int(random() % (most - least + 1))) * step);
  return text + "}";
}

Tensor Noise(const Ints& extents) {
  std::mt19937 random(1);
  std::vector<double> values(Tensor(DType::kF32, extents).count());
  for (double& value : values) value = std::normal_distribution<>()(random);
  return Tensor::FromDoubles(DType::kF32, extents, values);
}

double Distance(const Tensor& got, const Tensor& want) {
  EXPECT_EQ(got.type(), want.type());
  double change = 0, size = 0;
  for (int64_t i = 0; i < want.count(); ++i) {
    change += std::pow(got.DoubleAt(i) - want.DoubleAt(i), 2);
    size += std::pow(want.DoubleAt(i), 2);
  }
  return std::sqrt(change / size);
}

// Room for the positions and shifts with which a Gather finds its codes, however many rows there
// are.
constexpr int64_t kLookupBytes = 2000;

// Those of the distinct constants, as a library would store them.
int64_t WeightBytes(const Graph& graph) {
  std::set<std::string> distinct;
  ForEachNode(graph.body, [&](const Node& node) {
    if (const auto* constant = node.As<Constant>())
      distinct.emplace(constant->value.data<char>(), constant->value.bytes().size());
  });
  int64_t bytes = 0;
  for (const std::string& each : distinct) bytes += std::ssize(each);
  return bytes;
}

Graph Imported(const std::string& model, const ImportOptions& options = {}) {
  return ImportModel(SaveModel(model, 21), options).graph;
}

std::string FourBits(const std::string& attributes) {
  return std::format(R"(
    g (float[3,72] x) => (y) <uint8[20,3,16] w = {}, float[60] s = {}, uint8[40] z = {}> {{
      y = com.microsoft.MatMulNBits<K = 72, N = 20, bits = 4, block_size = 32{}>(x, w, s, z)
    }})",
                     Elements(960, 0, 255), Elements(60, 1, 99, 0.013), Elements(40, 0, 255),
                     attributes);
}

TEST(NarrowWeights, ActivationsAreRoundedOnlyWhereTheFileAsks) {
  const std::vector<Tensor> x = {Noise({3, 72})};
  // Each row names its own block, which takes the way that dequantises every weight.
  std::string plain = FourBits("");
  std::string blocks = "int32[72] block = {0";
  for (int row = 1; row < 72; ++row) blocks += std::format(",{}", row / 32);
  plain.replace(plain.find("s, z)"), 5, "s, z, block)")
      .insert(plain.find("uint8[20"), blocks + "}, ");
  const Tensor want = Evaluate(Imported(plain), x)[0];
  EXPECT_TRUE(Evaluate(Imported(FourBits("")), x)[0] == want);
  EXPECT_TRUE(Evaluate(Imported(FourBits(", accuracy_level = 3")), x)[0] == want);
  const Graph rounded = Imported(FourBits(", accuracy_level = 4"));
  const double distance = Distance(Evaluate(rounded, x)[0], want);
  EXPECT_TRUE(distance > 1e-3 && distance < 1e-2) << distance;

  Tensor rare = Noise({3, 72});
  rare.mutable_data<float>()[5] = NAN;
  rare.mutable_data<float>()[72] = INFINITY;
  std::fill_n(rare.mutable_data<float>() + 144, 72, 0.0F);
  const Tensor y = Evaluate(rounded, {rare})[0];
  EXPECT_TRUE(std::isnan(y.DoubleAt(0)) && !std::isfinite(y.DoubleAt(20)) && y.DoubleAt(40) == 0);
}

TEST(NarrowWeights, ATiedTableOfFourBitsIsStoredOnce) {
  const std::string codes = Elements(128 * 32, 0, 255), scales = Elements(256, 1, 99, 0.013);
  const Graph graph = RunPasses(Imported(std::format(R"(
    g (int64[3] ids) => (y) <uint8[128,32] w = {}, float[128,2] s = {}> {{
      x = com.microsoft.GatherBlockQuantized<bits = 4, block_size = 32>(w, ids, s)
      y = com.microsoft.MatMulNBits<K = 64, N = 128, bits = 4, block_size = 32>(x, w, s)
    }})",
                                                     codes, scales)));
  EXPECT_LT(WeightBytes(graph), (4096 + 1024) * 1.1);
}

TEST(NarrowWeights, BlockedDequantizeLinearIsPackedAndKeepsItsBits) {
  for (const int axis : {0, 1}) {
    const std::string model = std::format(
        R"(g (float[2,100] x, int64[2] ids) => (y, rows)
              <int8[{0}] w = {1}, float[{2}] s = {3}, int8[{2}] z = {4}> {{
          weights = DequantizeLinear<axis = {5}, block_size = 32>(w, s, z)
          y = Gemm<transB = {5}>(x, weights)
          table = Transpose<perm = {6}>(weights)
          rows = Gather(table, ids)
        }})",
        axis == 1 ? "96,100" : "100,96", Elements(9600, -8, 7), axis == 1 ? "96,4" : "4,96",
        Elements(384, 1, 99, 0.013), Elements(384, -3, 3), axis, axis == 1 ? "[0,1]" : "[1,0]");
    const std::vector<Tensor> inputs = {Noise({2, 100}),
                                        Tensor::FromInts(DType::kI64, {2}, {95, -70})};
    const Graph packed = RunPasses(Imported(model));
    EXPECT_TRUE(Evaluate(packed, inputs) == Evaluate(Imported(model), inputs));
    EXPECT_LT(WeightBytes(packed), 96 * 128 / 2 + 384 * 5 + kLookupBytes);
  }
}

TEST(NarrowWeights, HalvesStayHalvesInAProduct) {
  const std::string model = std::format(R"(
    g (float[2,80] x) => (y) <float[90,80] given = {}> {{
      half = Cast<to = 10>(given)
      w = Cast<to = 1>(half)
      y = Gemm<transB = 1>(x, w)
    }})",
                                        Elements(7200, -99, 99, 0.013));
  EXPECT_EQ(WeightBytes(RunPasses(Imported(model))), 7200 * 2);
}

TEST(CompressedWeights, TheErrorIsReportedAndATiedTableIsStoredOnce) {
  const std::string model = std::format(R"(
    g (int64[3] ids) => (y) <float[128,64] table = {}> {{
      x = Gather(table, ids)
      y = Gemm<transB = 1>(x, table)
    }})",
                                        Elements(8192, -999, 999, 0.0013));
  const std::vector<Tensor> ids = {Tensor::FromInts(DType::kI64, {3}, {0, 77, -1})};
  const Tensor want = Evaluate(Imported(model), ids)[0];
  struct Expected {
    WeightFormat format;
    int64_t bytes;
    double error;
  };
  for (const auto& [format, bytes, error] :
       {Expected{WeightFormat::kF16, 16384, 2e-4}, Expected{WeightFormat::kInt8, 8704, 4e-3},
        Expected{WeightFormat::kInt4, 4608, 6e-2}}) {
    const ImportedModel imported = ImportModel(SaveModel(model), {.weights = format});
    EXPECT_EQ(imported.compression.tensors, 1);
    EXPECT_EQ(imported.compression.bytes_after, bytes);
    EXPECT_NEAR(imported.compression.error, error, error / 3);
    EXPECT_NEAR(Distance(Evaluate(imported.graph, ids)[0], want), error, error * 0.8);
    if (format != WeightFormat::kF16) EXPECT_LT(WeightBytes(imported.graph), bytes + kLookupBytes);
  }
}

TEST(CompressedWeights, AConvolutionGetsBytesAndAnOverlargeWeightStays) {
  const auto model = [](double step) {
    return std::format(
        "g (float[1,16,5,5] x) => (y) <float[32,16,3,3] w = {}> {{ y = Conv(x, w) }}",
        Elements(4608, -999, 999, step));
  };
  const std::vector<Tensor> x = {Noise({1, 16, 5, 5})};
  const Graph small = RunPasses(Imported(model(0.0013), {.weights = WeightFormat::kInt4}));
  EXPECT_LT(WeightBytes(small), 4608 * 1.1);
  EXPECT_LT(Distance(Evaluate(small, x)[0], Evaluate(Imported(model(0.0013)), x)[0]), 1e-2);
  EXPECT_EQ(ImportModel(SaveModel(model(100)), {.weights = WeightFormat::kF16}).compression.tensors,
            0);
}

std::string LastLayer() {
  return std::format(R"(
    g (float[1,n,8] x) => (float[1,n,5] y) <float[8,5] w = {}, float[8] gain = {}> {{
      normal = LayerNormalization(x, gain)
      y = MatMul(normal, w)
    }})",
                     Elements(40, -9, 9), Elements(8, 1, 9));
}

TEST(OutputParts, AreWhatNumPyWouldTake) {
  const std::vector<Tensor> x = {Noise({1, 6, 8})};
  const Tensor whole = Evaluate(Imported(LastLayer()), x)[0];
  const auto part = [&](const std::string& name) {
    return Evaluate(RunPasses(Imported(LastLayer(), {.outputs = {name}})), x)[0];
  };
  EXPECT_TRUE(part("y[:,-1:]") == whole.Strided({1, 1, 5}, {0, 0, 1}, 25));
  EXPECT_TRUE(part("y[0, -2]") == whole.Strided({5}, {1}, 20));
  EXPECT_TRUE(part("y[...,1::2]") == whole.Strided({1, 6, 2}, {0, 5, 2}, 1));
  EXPECT_TRUE(part("y[:,2:99]") == whole.Strided({1, 4, 5}, {0, 5, 1}, 10));
  for (const char* wrong : {"y[a]", "y[::-1]", "y[:,:,:,:]", "y[1:2:3:4]", "y[:,,:]"}) {
    EXPECT_THAT([&] { part(wrong); },
                testing::ThrowsMessage<UserError>(HasSubstr("not a subscript")));
  }
}

TEST(OutputParts, OnlyTheRowThatIsWantedIsComputed) {
  for (const char* name : {"y[:,-1:]", "y[0,-1]"}) {
    const Graph graph = RunPasses(Imported(LastLayer(), {.outputs = {name}}));
    int folds = 0;
    ForEachNode(graph.body, [&](const Node& node) {
      if (node.As<MatMul>() == nullptr && node.As<Reduce>() == nullptr) return;
      ++folds;
      EXPECT_LE(node.output()->type.count().range().max, 5) << name;
    });
    EXPECT_GT(folds, 1);
  }
}

}  // namespace

}  // namespace sylvite
