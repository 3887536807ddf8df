// Control flow and recurrent operators, against values worked out from the specification. Each
// model goes through the evaluator, and as compiled code between guard pages at either end.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "frontend/import.h"
#include "frontend/testing.h"
#include "ir/evaluate.h"
#include "ir/verify.h"

namespace sylvite {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Texts = std::vector<std::string>;

std::vector<Tensor> ParseAll(const Texts& texts) {
  std::vector<Tensor> tensors;
  for (const std::string& text : texts) tensors.push_back(ParseTensor(text));
  return tensors;
}

std::string Show(const Tensor& tensor) {
  std::string text = ToString(tensor.type());
  for (int64_t i = 0; i < tensor.count(); ++i) text += std::format(" {}", tensor.DoubleAt(i));
  return text;
}

template <typename T>
int CountNodes(const Graph& graph) {
  int count = 0;
  ForEachNode(graph.body, [&](const Node& node) { count += node.As<T>() != nullptr ? 1 : 0; });
  return count;
}

class Subject {
 public:
  explicit Subject(const std::string& text, const ImportOptions& options = {}, int opset = 17)
      : graph(ImportModel(SaveModel(text, opset), options).graph),
        executable_(Compile(ImportModel(SaveModel(text, opset), options).graph,
                            {.target = &ResolveTarget("host")})) {
    Verify(graph);
  }

  void Gives(const Texts& inputs, const Texts& outputs) const {
    const std::vector<Tensor> in = ParseAll(inputs);
    Texts want;
    for (const Tensor& tensor : ParseAll(outputs)) want.push_back(Show(tensor));
    for (const auto& results : {Evaluate(graph, in), executable_.Run(in, {.guard = Guard::kHigh}),
                                executable_.Run(in, {.guard = Guard::kLow})}) {
      Texts got;
      for (const Tensor& tensor : results) got.push_back(Show(tensor));
      EXPECT_EQ(got, want);
    }
  }

  void Fails(const Texts& inputs, sylvite_status status) const {
    EXPECT_THROW(Evaluate(graph, ParseAll(inputs)), CheckFailed);
    try {
      executable_.Run(ParseAll(inputs));
      ADD_FAILURE() << "the call succeeds";
    } catch (const RunFailed& error) {
      EXPECT_EQ(error.status, status) << error.what();
    }
  }

  const Graph graph;

 private:
  const Executable executable_;
};

// Doubles x while it is below 10, and scans the trip number and x.
std::string Doubling(const std::string& limits) {
  return R"(g (int64 m, bool c, float x) => (y, trips, xs) {
      y, trips, xs = Loop<body = b (int64 i, bool go, float v) => (more, next, j, row) {
        ten = Constant<value_float = 10.0>()
        shape = Constant<value_ints = [2]>()
        next = Add(v, v)
        more = Less(next, ten)
        j = Identity(i)
        row = Expand(next, shape)
      }>()" +
         limits + ", x) }";
}

TEST(Loop, ACountAloneStillObeysTheBodysCondition) {
  const Subject loop(Doubling(R"(m, "")"));
  loop.Gives({"int64 {3}", "bool {0}", "float {4}"},
             {"float {16}", "int64[2] {0,1}", "float[2,2] {8,8,16,16}"});
  for (const char* none : {"int64 {0}", "int64 {-5}"}) {
    loop.Gives({none, "bool {1}", "float {4}"}, {"float {4}", "int64[0] {}", "float[0,2] {}"});
  }
}

TEST(Loop, AConditionAlone) {
  const Subject loop(Doubling(R"("", c)"));
  loop.Gives({"int64 {0}", "bool {1}", "float {3}"},
             {"float {12}", "int64[2] {0,1}", "float[2,2] {6,6,12,12}"});
  loop.Gives({"int64 {9}", "bool {0}", "float {3}"}, {"float {3}", "int64[0] {}", "float[0,2] {}"});
}

TEST(Loop, StopsAtWhicheverComesFirst) {
  const Subject loop(Doubling("m, c"));
  loop.Gives({"int64 {1}", "bool {1}", "float {3}"},
             {"float {6}", "int64[1] {0}", "float[1,2] {6,6}"});
  loop.Gives({"int64 {9223372036854775807}", "bool {1}", "float {3}"},
             {"float {12}", "int64[2] {0,1}", "float[2,2] {6,6,12,12}"});
}

TEST(Loop, PassingMaxTripsIsAStatus) {
  ImportOptions options;
  options.max_trips = 2;
  const Subject loop(Doubling(R"("", c)"), options);
  loop.Fails({"int64 {0}", "bool {1}", "float {2}"}, SYLVITE_OVER_BOUND);
  loop.Gives({"int64 {0}", "bool {1}", "float {3}"},
             {"float {12}", "int64[2] {0,1}", "float[2,2] {6,6,12,12}"});

  const Subject counted(Doubling(R"(m, "")"), options);
  counted.Fails({"int64 {3}", "bool {1}", "float {1}"}, SYLVITE_OVER_BOUND);
  counted.Gives({"int64 {2}", "bool {1}", "float {1}"},
                {"float {4}", "int64[2] {0,1}", "float[2,2] {2,2,4,4}"});

  const Subject endless(Doubling(R"("", "")"), options);
  endless.Fails({"int64 {0}", "bool {0}", "float {0}"}, SYLVITE_OVER_BOUND);
}

TEST(Loop, ThatMakesNoTripAppendsNothing) {
  const Subject loop(R"(g (float[2] x) => (y) <int64 none = {0}> {
      y = Loop<body = b (int64 i, bool go, float[?] v) => (more, next) {
        more = Identity(go)
        next = Concat<axis=0>(v, x)
      }>(none, "", x) })");
  loop.Gives({"float[2] {1,2}"}, {"float[2] {1,2}"});
}

TEST(Loop, GrowsByAStepFromOutside) {
  const Subject loop(R"(g (int64 m, float[2,n] x) => (y) <float[2,0] none = {}> {
      y = Loop<body = b (int64 i, bool go, v) => (more, next) {
        more = Identity(go)
        f = Cast<to = 1>(i)
        shifted = Add(x, f)
        next = Concat<axis = 1>(v, shifted)
      }>(m, "", none) })");
  loop.Gives({"int64 {2}", "float[2,2] {1,3,5,7}"}, {"float[2,4] {1,3,2,4,5,7,6,8}"});
  loop.Gives({"int64 {3}", "float[2,1] {1,5}"}, {"float[2,3] {1,2,3,5,6,7}"});
  loop.Gives({"int64 {3}", "float[2,0] {}"}, {"float[2,0] {}"});
  loop.Gives({"int64 {0}", "float[2,1] {1,5}"}, {"float[2,0] {}"});
  ForEachNode(loop.graph.body, [](const Node& node) {
    if (const auto* op = node.As<Loop>()) {
      EXPECT_EQ(node.regions[0].parameters[0]->shape()[1], op->trip * Dim::Symbol("n"));
    }
  });
}

TEST(Loop, CarriesShapesThatDoubleOrShrink) {
  const Subject loop(R"(g (int64 m, float[1] x, float[n] w) => (y, z)
      <int64[1] one = {1}, int64[1] end = {999}> {
      y, z = Loop<body = b (int64 i, bool go, u, v) => (more, twice, rest) {
        more = Identity(go)
        minus = Neg(u)
        twice = Concat<axis = 0>(u, minus)
        rest = Slice(v, one, end)
      }>(m, "", x, w) })");
  loop.Gives({"int64 {3}", "float[1] {1}", "float[5] {1,2,3,4,5}"},
             {"float[8] {1,-1,-1,1,-1,1,1,-1}", "float[2] {4,5}"});
  loop.Gives({"int64 {2}", "float[1] {1}", "float[1] {1}"},
             {"float[4] {1,-1,-1,1}", "float[0] {}"});
}

TEST(Loop, ScansElementsWhoseShapeOnlyATripKnows) {
  const Subject loop(R"(g (int64[2,1] ends, float[3] x) => (y)
      <int64 two = {2}, int64[1] zero = {0}> {
      y = Loop<body = b (int64 i, bool go) => (more, part) {
        more = Identity(go)
        end = Gather(ends, i)
        part = Slice(x, zero, end)
      }>(two, "") })");
  loop.Gives({"int64[2,1] {2,2}", "float[3] {4,5,6}"}, {"float[2,2] {4,5,4,5}"});
  loop.Fails({"int64[2,1] {2,3}", "float[3] {4,5,6}"}, SYLVITE_BAD_ARGUMENT);
}

TEST(Loop, NestsAndReadsOuterScopes) {
  const Subject loop(R"(g (int64 m, int64 k) => (sums) <int64 zero = {0}> {
      sums = Loop<body = outer (int64 i, bool go) => (more, sum) {
        more = Identity(go)
        sum = Loop<body = inner (int64 j, bool on, int64 s) => (again, t) {
          again = Identity(on)
          ij = Mul(i, j)
          term = Add(ij, k)
          t = Add(s, term)
        }>(i, "", zero)
      }>(m, "") })");
  loop.Gives({"int64 {4}", "int64 {10}"}, {"int64[4] {0,10,22,39}"});
}

TEST(Loop, DeepNestsImportQuicklyAndCarryOnlyWhatChanges) {
  constexpr int kDepth = 30;  // Two imports for each level would never end.
  std::string text = std::format("y{0} = Neg(x{0})", kDepth);
  for (int level = kDepth; level > 0; --level) {
    text = std::format(
        "y{1}, t{1} = Loop<body = b (int64 i{0}, bool c{0}, x{0}, s{0}) => (c{0}, y{0}, s{0}) "
        "{{ {2} }}>(m, \"\", x{1}, s{1})",
        level, level - 1, text);
  }
  const Graph graph = ImportModel(SaveModel("g (float x0, int64[1] s0) => (y0, t0) "
                                            "<int64 m = {1}> {" +
                                            text + "}"))
                          .graph;
  Verify(graph);
  EXPECT_EQ(Show(Evaluate(graph, ParseAll({"float {2}", "int64[1] {7}"}))[0]), "f32[] -2");
  EXPECT_EQ(graph.body.results[1], graph.body.parameters[1].get());
}

TEST(If, ArmsMayGiveDifferentExtents) {
  const Subject choice(R"(g (bool c, float[n] x) => (y, size) {
      y = If<then_branch = t () => (a) { a = Concat<axis = 0>(x, x) },
             else_branch = e () => (b) { b = Neg(x) }>(c)
      size = Size(y) })");
  choice.Gives({"bool {1}", "float[2] {1,2}"}, {"float[4] {1,2,1,2}", "int64 {4}"});
  choice.Gives({"bool {0}", "float[2] {1,2}"}, {"float[2] {-1,-2}", "int64 {2}"});
}

// As PyTorch exports x.squeeze(1). `rest` takes `s` to `y`.
std::string Squeezing(const std::string& rest) {
  return R"(g (float[2,n] x) => (y) <int64[1] one = {1}> {
      shape = Shape<start = 1>(x)
      c = Equal(shape, one)
      s = If<then_branch = t () => (a) { a = Squeeze(x, one) },
             else_branch = e () => (b) { b = Identity(x) }>(c))" +
         rest + "}";
}

TEST(If, WhatFollowsIsImportedForEachRank) {
  const Subject choice(Squeezing(R"(
      again = If<then_branch = t () => (p) { p = Neg(s) },
                 else_branch = e () => (q) { q = Identity(s) }>(c)
      y = Flatten<axis = -1>(again))"));
  choice.Gives({"float[2,1] {1,2}"}, {"float[1,2] {-1,-2}"});
  choice.Gives({"float[2,2] {1,2,3,4}"}, {"float[2,2] {1,2,3,4}"});
  EXPECT_EQ(CountNodes<Map>(choice.graph), 1);  // The Neg is there only for the rank that it meets.
}

TEST(If, AnArmThatCannotBeTypedBecomesACheck) {
  const Subject choice(Squeezing("y = Transpose<perm = [0]>(s)"));
  choice.Gives({"float[2,1] {1,2}"}, {"float[2] {1,2}"});
  choice.Fails({"float[2,2] {1,2,3,4}"}, SYLVITE_BAD_ARGUMENT);
  ForEachNode(choice.graph.body, [](const Node& node) {
    EXPECT_TRUE(node.As<If>() == nullptr || node.outputs.empty());
  });
}

TEST(If, OnlyLiveArmsHaveFaults) {
  const auto path = SaveModel(R"(g (bool c, float x) => (y) {
      y = If<then_branch = t () => (a) { ["odd"] a = com.example.Thing(x) },
             else_branch = e () => (b) { b = Neg(x) }>(c) })");
  EXPECT_THAT(ExamineModel(path).faults, ElementsAre(HasSubstr(R"(node "odd")")));
  ImportOptions options;
  options.fixed["c"] = "false";
  EXPECT_EQ(Show(Evaluate(ImportModel(path, options).graph, ParseAll({"float {2}"}))[0]),
            "f32[] -2");
}

constexpr char kRunningSum[] = R"(num_scan_inputs = 1,
    body = b (sum, row) => (next, out) { next = Add(sum, row) out = Identity(next) })";

TEST(Scan, AnyAxisAndDirection) {
  const Subject scan(std::format(R"(g (float[2] s, float[2,n] x) => (last, y) {{
      last, y = Scan<scan_input_axes = [-1], scan_input_directions = [1], scan_output_axes = [1],
                     scan_output_directions = [1], {}>(s, x) }})",
                                 kRunningSum));
  scan.Gives({"float[2] {0,100}", "float[2,3] {1,2,3,4,5,6}"},
             {"float[2] {6,115}", "float[2,3] {6,5,3,115,111,106}"});
  scan.Gives({"float[2] {0,100}", "float[2,0] {}"}, {"float[2] {0,100}", "float[2,0] {}"});
}

TEST(Scan, Opset8HasABatchAndLengths) {
  const Subject scan(std::format(R"(g (int64[2] lens, float[2] s, float[2,3] x) => (last, y) {{
      last, y = Scan<directions = [1], {}>(lens, s, x) }})",
                                 kRunningSum),
                     {}, 8);
  scan.Gives({"int64[2] {3,2}", "float[2] {0,100}", "float[2,3] {1,2,3,4,5,6}"},
             {"float[2] {6,109}", "float[2,3] {3,5,6,105,109,0}"});
  scan.Fails({"int64[2] {3,4}", "float[2] {0,0}", "float[2,3] {1,2,3,4,5,6}"},
             SYLVITE_BAD_ARGUMENT);
}

// Linear activations keep the values below exact.

TEST(Recurrent, RnnInBothDirectionsWithLengthsAndBatchFirst) {
  const Subject rnn(R"(g (float[2,n,1] x, int32[2] lens) => (y, h)
      <float[2,1,1] w = {1,1}, float[2,1,1] r = {2,3}> {
      y, h = RNN<hidden_size = 1, layout = 1, direction = "bidirectional",
                 activations = ["Relu", "Affine"], activation_alpha = [1.0],
                 activation_beta = [1.0]>(x, w, r, "", lens) })");
  rnn.Gives({"float[2,3,1] {1,2,3,4,5,6}", "int32[2] {3,2}"},
            {"float[2,3,2,1] {1,47,4,15,11,4, 4,23,13,6,0,0}", "float[2,2,1] {11,47,13,23}"});
  rnn.Fails({"float[2,1,1] {1,2}", "int32[2] {1,2}"}, SYLVITE_BAD_ARGUMENT);
}

TEST(Recurrent, GruResetsBeforeOrAfterItsProduct) {
  auto gru = [](int linear_before_reset) {
    return std::format(R"(g (float[1,1,1] x, float[1,1,1] h0) => (h)
        <float[1,3,1] w = {{1,2,3}}, float[1,3,1] r = {{0,1,2}}, float[1,6] b = {{0,0,1,1,0,5}}> {{
        y, h = GRU<hidden_size = 1, activations = ["Relu", "Relu"], linear_before_reset = {}>
            (x, w, r, b, "", h0) }})",
                       linear_before_reset);
  };
  // z = 2 and r = 4. The candidate is 4 + 4*2*2 + 5, or 4 + 4*(2*2 + 5).
  const Subject before(gru(0));
  before.Gives({"float[1,1,1] {1}", "float[1,1,1] {2}"}, {"float[1,1,1] {-21}"});
  Subject(gru(1)).Gives({"float[1,1,1] {1}", "float[1,1,1] {2}"}, {"float[1,1,1] {-36}"});
  EXPECT_EQ(CountNodes<Loop>(before.graph), 0);
}

TEST(Recurrent, LstmWithPeepholesClipAndCoupledGates) {
  auto lstm = [](const std::string& attributes) {
    return std::format(R"(g (float[n,1,1] x, float[1,1,1] h0, float[1,1,1] c0) => (h, c)
        <float[1,4,1] w = {{1,2,3,4}}, float[1,4,1] r = {{0,0,0,1}}, float[1,3] p = {{1,2,-1}}> {{
        y, h, c = LSTM<hidden_size = 1, activations = ["Affine", "Affine", "Affine"]{}>
            (x, w, r, "", "", h0, c0, p) }})",
                       attributes);
  };
  const Texts in = {"float[1,1,1] {1}", "float[1,1,1] {1}", "float[1,1,1] {2}"};
  // i = 3, f = 1 and the candidate is 5; then o = 2 + 2c.
  Subject(lstm("")).Gives(in, {"float[1,1,1] {612}", "float[1,1,1] {17}"});
  Subject(lstm(", clip = 4.0")).Gives(in, {"float[1,1,1] {56}", "float[1,1,1] {14}"});
  Subject(lstm(", input_forget = 1")).Gives(in, {"float[1,1,1] {264}", "float[1,1,1] {11}"});
}

TEST(Recurrent, EachActivation) {
  const std::map<std::string, std::pair<double, double>> at_minus_2_and_2 = {
      {"Elu", {std::exp(-2) - 1, 2}},
      {"HardSigmoid", {0.1, 0.9}},
      {"LeakyRelu", {-0.02, 2}},
      {"ScaledTanh", {std::tanh(-2), std::tanh(2)}},
      {"Softplus", {std::log1p(std::exp(-2)), std::log1p(std::exp(2))}},
      {"Softsign", {-2.0 / 3, 2.0 / 3}},
      {"ThresholdedRelu", {0, 2}}};
  for (const auto& [name, want] : at_minus_2_and_2) {
    const Tensor y = EvaluateNode(
        std::format(R"(y = RNN<hidden_size = 1, activations = ["{}"]>(a, b, c))", name), 14,
        {"float[1,2,1] {-2,2}", "float[1,1,1] {1}", "float[1,1,1] {0}"})[0];
    EXPECT_NEAR(y.DoubleAt(0), want.first, 1e-6) << name;
    EXPECT_NEAR(y.DoubleAt(1), want.second, 1e-6) << name;
  }
}

TEST(Where, BroadcastsThreeWaysAtRunTimeAndKeepsEveryBit) {
  const Subject where("g (bool[a,b] c, float[d,e] x, float[f] y) => (z) { z = Where(c, x, y) }");
  where.Gives({"bool[2,1] {1,0}", "float[1,1] {-0.0}", "float[3] {nan,-0.0,0.0}"},
              {"float[2,3] {-0.0,-0.0,-0.0,nan,-0.0,0.0}"});
  where.Gives({"bool[1,2] {1,0}", "float[2,1] {nan,1}", "float[1] {-0.0}"},
              {"float[2,2] {nan,-0.0,1,-0.0}"});
  where.Fails({"bool[1,2] {1,0}", "float[1,1] {1}", "float[3] {1,2,3}"}, SYLVITE_BAD_ARGUMENT);
}

TEST(Gather, RunTimeIndicesOfAnyRankAndSign) {
  const Subject gather(R"(g (float[2,n] x, int32 i, int64[1,k] j) => (y, z, extent) {
      y = Gather<axis = -1>(x, i)
      z = Gather<axis = 1>(x, j)
      shape = Shape(x)
      extent = Gather(shape, i) })");
  const std::string x = "float[2,3] {1,2,3,4,5,6}";
  gather.Gives({x, "int32 {-1}", "int64[1,2] {-3,2}"},
               {"float[2] {3,6}", "float[2,1,2] {1,3,4,6}", "int64 {3}"});
  gather.Fails({x, "int32 {-4}", "int64[1,1] {0}"}, SYLVITE_BAD_INDEX);
  gather.Fails({x, "int32 {0}", "int64[1,2] {0,3}"}, SYLVITE_BAD_INDEX);
}

}  // namespace
}  // namespace sylvite
