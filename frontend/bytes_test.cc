#include <gtest/gtest.h>

#include <format>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/passes/passes.h"

namespace sylvite {
namespace {

// Seeded weights, which are zero where `is_zero` accepts their position.
std::string Weights(int count, const std::function<bool(int)>& is_zero = {}) {
  std::mt19937 random(count);
  std::string text;
  for (int i = 0; i < count; ++i)
    text += std::format("{}{}", i == 0 ? "{" : ",",
                        is_zero && is_zero(i) ? 0 : int(random() % 41) - 20);
  return text + "}";
}

// Gives the graph after all passes, which must compute the same bits. The scales are powers of two,
// so that products of integers and of floats agree.
Graph Optimized(const std::string& constants, const std::string& nodes) {
  const std::string model = SaveModel(
      std::format("g (int8[1,16,6,6] x) => (y) <float s = {{0.125}}, float t = {{0.0625}}, "
                  "float u = {{16}}, int8 z = {{-3}}{}> {{ {} }}",
                  constants, nodes),
      21);
  Tensor x(DType::kI8, {1, 16, 6, 6});
  for (int64_t i = 0; i < x.count(); ++i)
    x.mutable_data<uint8_t>()[i] = static_cast<uint8_t>(i * 37);
  const Dot dots[] = {
      {.name = "fma", .sum = DType::kF32, .terms = 1},
      {.name = "dot", .left = DType::kI8, .right = DType::kI8, .sum = DType::kI32, .terms = 4}};
  Graph graph = RunPasses(ImportModel(model, {}).graph, {.dots = dots});
  EXPECT_TRUE(Evaluate(graph, {x}) == Evaluate(ImportModel(model, {}).graph, {x}));
  return graph;
}

int Count(const Graph& graph, const std::function<bool(const Node&)>& counts) {
  int count = 0;
  ForEachNode(graph.body, [&](const Node& node) { count += counts(node) ? 1 : 0; });
  return count;
}

int WideResults(const Graph& graph) {
  return Count(graph, [](const Node& node) {
    return node.As<Kernel>() != nullptr && ByteSize(node.output()->dtype()) > 1;
  });
}

TEST(Bytes, StayBytesThroughMovesAndSkipConnections) {
  const Graph graph =
      Optimized(", float[4] twice = {1,1,2,2}, int64[8] pads = {0,0,1,1,0,0,1,1}", R"(
      a = DequantizeLinear(x, s, z)
      pooled = MaxPool<kernel_shape = [3,3], strides = [2,2], pads = [1,1,1,1]>(a)
      grown = Resize(pooled, , twice)
      q = QuantizeLinear(grown, t, z)
      b = DequantizeLinear(q, t, z)
      sum = Add(a, b)
      joined = Concat<axis = 1>(a, b, sum)
      r = QuantizeLinear(joined, t, z)
      c = DequantizeLinear(r, t, z)
      left, right = Split<axis = 1, num_outputs = 2>(c)
      padded = Pad(right, pads)
      y = QuantizeLinear(padded, t, z))");
  EXPECT_EQ(WideResults(graph), 0);
}

TEST(Bytes, AnActivationBecomesOneTable) {
  const Graph graph = Optimized("", R"(
      a = DequantizeLinear(x, s, z)
      gate = Sigmoid(a)
      q = QuantizeLinear(gate, t, z)
      b = DequantizeLinear(q, t, z)
      gated = Mul(a, b)
      y = QuantizeLinear(gated, s, z))");
  EXPECT_EQ(Count(graph, [](const Node& node) { return node.As<Gather>() != nullptr; }), 1);
  EXPECT_EQ(Count(graph, [](const Node& node) { return node.As<Map>() != nullptr; }), 0);
}

TEST(Bytes, ATransposedConvolutionMultipliesIntegers) {
  const Graph graph = Optimized(
      ", float[2] each = {0.5,2}, float[2] bias = {8,-24}, int8[16,2,3,3] w = " + Weights(288), R"(
      a = DequantizeLinear(x, s, z)
      v = DequantizeLinear<axis = 1>(w, each)
      wide = ConvTranspose<strides = [2,2], pads = [1,1,1,1]>(a, v, bias)
      y = QuantizeLinear(wide, u, z))");
  EXPECT_EQ(WideResults(graph), 0);
  EXPECT_EQ(
      Count(graph,
            [](const Node& node) { return node.As<Conv>() != nullptr && !node.As<Conv>()->dot; }),
      0);
}

// The channels that the first of three layers still makes, of 24.
Dim LiveChannels(const std::function<bool(int)>& first_is_zero,
                 const std::function<bool(int)>& last_is_zero, const std::string& middle,
                 int side) {
  const Graph graph = Optimized(
      std::format(", float[24] bias = {}, int8[24,16,1,1] w1 = {}, int8[24,1,3,3] w2 = {}, "
                  "int8[4,24,{},{}] w3 = {}",
                  Weights(24), Weights(384, first_is_zero), Weights(216), side, side,
                  Weights(96 * side * side, last_is_zero)),
      std::format(R"(
          a = DequantizeLinear(x, s, z)
          v1 = DequantizeLinear(w1, t)
          v2 = DequantizeLinear(w2, t)
          v3 = DequantizeLinear(w3, t)
          first = Conv(a, v1, bias)
          q = QuantizeLinear(first, s, z)
          b = DequantizeLinear(q, s, z)
          second = {}
          r = QuantizeLinear(second, s, z)
          c = DequantizeLinear(r, s, z)
          y = Conv<auto_pad = "SAME_UPPER">(c, v3))",
                  middle));
  Dim channels = 0;
  ForEachNode(graph.body, [&](const Node& node) {
    if (node.As<Conv>() != nullptr && channels == 0) channels = node.output()->shape().back();
  });
  return channels;
}

TEST(DeadChannels, GoWhereNoBitChanges) {
  const auto dead_filter = [](int i) { return i / 16 % 3 != 0; };
  const auto unread = [](int i) { return i % 3 != 1; };
  const std::string depthwise = "Conv<group = 24, pads = [1,1,1,1]>(b, v2)";
  EXPECT_EQ(LiveChannels({}, unread, depthwise, 1), 8);
  EXPECT_EQ(LiveChannels(dead_filter, {}, "Relu(b)", 1), 8);
  // Beside padding, a constant channel adds another amount at the borders.
  EXPECT_EQ(LiveChannels(dead_filter, {}, "Abs(b)", 3), 24);
  EXPECT_EQ(LiveChannels({}, unread, "Softmax<axis = 1>(b)", 1), 24);
}

}  // namespace
}  // namespace sylvite
