#include "ir/passes/learn_from_checks.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "ir/evaluate.h"
#include "ir/text.h"
#include "ir/verify.h"
#include "support/error.h"

namespace sylvite {
namespace {

using ::testing::HasSubstr;

Graph Learn(const std::string& text) {
  Graph graph = LearnFromChecks(Parse(text));
  Verify(graph);
  return graph;
}

std::string GraphWith(const std::string& checks) {
  return "graph(%x: f32[a,b]) {" + checks + " return %x }";
}

Shape ShapeAfter(const std::string& checks) {
  return Learn(GraphWith(checks)).body.parameters[0]->shape();
}

Interval RangeAfter(const std::string& check) { return ShapeAfter("check " + check)[0].range(); }

TEST(LearnFromChecks, RemovesASliceThatMustKeepEverything) {
  Graph graph = Learn(R"(
    graph(%x: f32[s]) {
      %part = slice(%x) starts=[0] steps=[1] shape=[min(s,512)]
      check lhs=min(s,512) relation=equal rhs=s message="too long" "add"
      %whole = broadcast(%part) shape=[s]
      %y = map(%x, %whole) fn=add
      return %y
    })");
  const std::string expected = R"(symbols s=0..512
port_symbols s
require lhs=min(s,512) relation=equal rhs=s failure=bad_argument message="too long" "add"
graph(%0: f32[s] as "x") {
  %1 = map(%0, %0) fn=add : f32[s]
  return %1 as "y" [s]
}
)";
  EXPECT_EQ(Print(graph), expected);
  EXPECT_EQ(Print(LearnFromChecks(graph)), expected);
  EXPECT_EQ(Evaluate(graph, {Tensor::FromInts(DType::kF32, {1}, {3})})[0].DoubleAt(0), 6);
  EXPECT_THAT([&] { Evaluate(graph, {Tensor(DType::kF32, {513})}); },
              testing::ThrowsMessage<CheckFailed>("too long"));
}

TEST(LearnFromChecks, NarrowsRanges) {
  EXPECT_EQ(RangeAfter("lhs=a relation=at_most rhs=512"), (Interval{0, 512}));
  EXPECT_EQ(RangeAfter("lhs=3 relation=at_most rhs=a+2"), (Interval{1, kMaxDim}));
  EXPECT_EQ(RangeAfter("lhs=(a+1)/2 relation=equal rhs=7"), (Interval{13, 14}));
  EXPECT_EQ(RangeAfter("lhs=3*a relation=equal rhs=12"), (Interval{4, 4}));
  EXPECT_EQ(RangeAfter("lhs=a+b relation=at_most rhs=9"), (Interval{0, 9}));
  EXPECT_EQ(RangeAfter("lhs=a relation=equal rhs=a/2*2"), (Interval{0, kMaxDim - 1}));
  // At run time, 2^22 cubed is 0.
  EXPECT_EQ(RangeAfter("lhs=a*a*a relation=at_most rhs=8"), (Interval{0, kMaxDim}));
}

TEST(LearnFromChecks, UnifiesSymbols) {
  EXPECT_EQ(ToString(ShapeAfter("check lhs=b relation=equal rhs=a")), "[a,a]");
  EXPECT_EQ(ToString(ShapeAfter("check lhs=4*b+1 relation=equal rhs=4*a+1")), "[a,a]");
  EXPECT_EQ(ToString(ShapeAfter("check lhs=max(a-b,b-a) relation=equal rhs=0")), "[a,a]");
  EXPECT_EQ(ToString(ShapeAfter("check lhs=a*a relation=equal rhs=a*b")), "[a,b]");
  EXPECT_EQ(ToString(ShapeAfter("check lhs=a relation=at_most rhs=b")), "[a,b]");
}

TEST(LearnFromChecks, ALaterCheckSharpensAnEarlierOne) {
  EXPECT_EQ(ToString(ShapeAfter("check lhs=a relation=equal rhs=2*b "
                                "check lhs=b relation=equal rhs=5")),
            "[10,5]");
}

TEST(LearnFromChecks, NamesAContradiction) {
  EXPECT_THAT(
      [] {
        ShapeAfter(R"(check lhs=a relation=at_most rhs=3 "first"
                      check lhs=a relation=equal rhs=4 message="not four" "second")");
      },
      testing::ThrowsMessage<UserError>(AllOf(HasSubstr("second: "), HasSubstr("not four"))));
}

TEST(LearnFromChecks, LeavesChecksOnDataAndInRegions) {
  Graph graph = Learn(R"(
    graph(%x: f32[n], %k: i64[], %flag: bool[]) {
      to_dim(%k) symbol=k
      check lhs=k relation=equal rhs=n
      if(%flag) results=[] { check lhs=n relation=equal rhs=3 return } { return }
      return %x
    })");
  EXPECT_TRUE(graph.preconditions.empty());
  EXPECT_EQ(graph.body.nodes.size(), 3);
  EXPECT_EQ(graph.body.parameters[0]->shape()[0].range(), (Interval{0, kMaxDim}));
}

TEST(LearnFromChecks, SurvivesAnArmThatCannotRun) {
  Graph graph = Learn(R"(
    graph(%x: f32[n], %flag: bool[]) {
      check lhs=n relation=equal rhs=4
      %y = if(%flag) results=[f32[m]] {
        check lhs=n relation=equal rhs=3
        %three = reshape(%x) shape=[3]
        return %three
      } { return %x }
      return %y
    })");
  Tensor x(DType::kF32, {4});
  EXPECT_TRUE(Evaluate(graph, {x, Tensor(DType::kBool, {})})[0] == x);
}

TEST(LearnFromChecks, AcceptsTheSameInputs) {
  const std::string kSides[] = {"a",   "b",        "3",        "a+b", "2*a",   "a*b",
                                "b+1", "min(a,4)", "max(a,b)", "a/2", "7-2*b", "(b+2)/3"};
  auto accepts = [](const Graph& graph, int64_t a, int64_t b) {
    try {
      return Evaluate(graph, {Tensor(DType::kF32, {a, b})}).size() == 1;
    } catch (const CheckFailed&) {
      return false;
    }
  };
  std::mt19937 random(1);
  for (int trial = 0; trial < 150; ++trial) {
    std::string checks;
    for (int i = 0; i < 2; ++i) {
      checks += " check lhs=" + kSides[random() % 12];
      checks += random() % 2 == 0 ? " relation=equal" : " relation=at_most";
      checks += " rhs=" + kSides[random() % 12];
    }
    Graph before = Parse(GraphWith(checks));
    std::optional<Graph> after;
    try {
      after = LearnFromChecks(before);
    } catch (const UserError&) {
      after.reset();
    }
    for (int i = 0; i < 81; ++i) {
      ASSERT_EQ(accepts(before, i / 9, i % 9), after && accepts(*after, i / 9, i % 9)) << checks;
    }
  }
}

}  // namespace
}  // namespace sylvite
