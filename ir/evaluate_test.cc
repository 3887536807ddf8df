#include "ir/evaluate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "ir/text.h"
#include "ir/verify.h"

namespace sylvite {
namespace {

using Texts = std::vector<std::string>;

Tensor Literal(const std::string& text) {
  return Parse("graph() { %c = constant value=" + text + " return }")
      .body.nodes[0]
      ->As<Constant>()
      ->value;
}

std::string TextOf(const Tensor& tensor) {
  Graph graph;
  graph.body.Append(Constant{tensor}, {});
  std::string text = Print(graph);
  size_t start = text.find("value=") + 6;
  return text.substr(start, text.find(" : ") - start);
}

std::string Results(const std::string& text, const Texts& inputs) {
  Graph graph = Parse(text);
  Verify(graph);
  std::vector<Tensor> tensors;
  for (const std::string& input : inputs) tensors.push_back(Literal(input));
  std::string results;
  for (const Tensor& result : Evaluate(graph, tensors)) results += " " + TextOf(result);
  return results.substr(1);
}

// One op, as in Of("map", "fn=add", {"i8[]{1}", "i8[]{2}"}).
std::string Of(const std::string& op, const std::string& attributes, const Texts& inputs) {
  std::string parameters, operands;
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::string name = (i > 0 ? ",%" : "%") + std::to_string(i);
    parameters += name + ":" + ToString(Literal(inputs[i]).type());
    operands += name;
  }
  return Results("graph(" + parameters + ") { %y = " + op + "(" + operands + ") " + attributes +
                     " return %y }",
                 inputs);
}

std::string Mapped(const std::string& fn, const Texts& inputs) {
  return Of("map", "fn=" + fn, inputs);
}

TEST(Evaluate, IntegersWrapAndNeverTrap) {
  EXPECT_EQ(Mapped("add", {"i8[2]{127, -1}", "i8[2]{1}"}), "i8[2]{-128, 0}");
  EXPECT_EQ(Mapped("sub", {"u8[]{0}", "u8[]{1}"}), "u8[]{255}");
  EXPECT_EQ(Mapped("mul", {"u16[]{65535}", "u16[]{65535}"}), "u16[]{1}");
  EXPECT_EQ(Mapped("div", {"i32[3]{-7, 5, -2147483648}", "i32[3]{2, 0, -1}"}),
            "i32[3]{-3, 0, -2147483648}");
  EXPECT_EQ(Mapped("div", {"u8[]{255}", "u8[]{255}"}), "u8[]{1}");
  EXPECT_EQ(Mapped("shl", {"i8[3]{3}", "i8[3]{7, 8, -1}"}), "i8[3]{-128, 0, 0}");
  EXPECT_EQ(Mapped("shr", {"i8[3]{-8, -8, 8}", "i8[3]{1, 100, -1}"}), "i8[3]{-4, -1, 0}");
  EXPECT_EQ(Mapped("shr", {"u8[2]{128}", "u8[2]{7, 8}"}), "u8[2]{1, 0}");
  EXPECT_EQ(Mapped("or", {"u8[]{12}", "u8[]{10}"}), "u8[]{14}");
}

TEST(Evaluate, FloatsKeepNaNAndZeros) {
  const Texts operands = {"f32[5]{nan, 1, 0, -0, 1}", "f32[5]{1, nan, -0, 0, 2}"};
  EXPECT_EQ(Mapped("min", operands), "f32[5]{nan, nan, 0, -0, 1}");
  EXPECT_EQ(Mapped("max", operands), "f32[5]{nan, nan, 0, -0, 2}");
  EXPECT_EQ(Mapped("eq", operands), "bool[5]{0, 0, 1, 1, 0}");
  EXPECT_EQ(Mapped("lt", operands), "bool[5]{0, 0, 0, 0, 1}");
  EXPECT_EQ(Mapped("le", operands), "bool[5]{0, 0, 1, 1, 1}");
  EXPECT_EQ(Mapped("sqrt", {"f64[2]{9, -0}"}), "f64[2]{3, -0}");
  // 4097^2 is 16785409, which f32 cannot hold.
  EXPECT_EQ(Mapped("fma", {"f32[]{4097}", "f32[]{4097}", "f32[]{-16785408}"}), "f32[]{1}");
}

TEST(Evaluate, AnyByteButZeroIsTrue) {
  EXPECT_EQ(Mapped("and", {"bool[2]{2, 0}", "bool[2]{1}"}), "bool[2]{1, 0}");
  EXPECT_EQ(Mapped("xor", {"bool[]{2}", "bool[]{1}"}), "bool[]{0}");
  EXPECT_EQ(Mapped("select", {"bool[2]{2, 0}", "f16[2]{1}", "f16[2]{2}"}), "f16[2]{1, 2}");
  EXPECT_EQ(Of("cast", "to=f32", {"bool[]{7}"}), "f32[]{1}");
  EXPECT_EQ(Of("reduce", "combine=min axis=0", {"bool[2]{2, 4}"}), "bool[1]{1}");
}

TEST(Evaluate, Casts) {
  const Texts floats = {"f32[5]{-1.9, 300, -inf, nan, -0}"};
  EXPECT_EQ(Of("cast", "to=i8", floats), "i8[5]{-1, 127, -128, 0, 0}");
  EXPECT_EQ(Of("cast", "to=u8", floats), "u8[5]{0, 255, 0, 0, 0}");
  EXPECT_EQ(Of("cast", "to=bool", floats), "bool[5]{1, 1, 1, 1, 0}");
  EXPECT_EQ(Of("cast", "to=i64", {"f64[]{9223372036854775808}"}), "i64[]{9223372036854775807}");
  EXPECT_EQ(Of("cast", "to=u8", {"i32[2]{-1, 258}"}), "u8[2]{255, 2}");
  EXPECT_EQ(Of("bitcast", "to=u16", {"f16[]{1}"}), "u16[]{15360}");
}

TEST(Evaluate, Moves) {
  const std::string x = "i8[2,3]{1, 2, 3, 4, 5, 6}";
  EXPECT_EQ(Of("iota", "count=3", {}), "i64[3]{0, 1, 2}");
  EXPECT_EQ(Of("transpose", "order=[1,0]", {x}), "i8[3,2]{1, 4, 2, 5, 3, 6}");
  EXPECT_EQ(Of("broadcast", "shape=[2,2]", {"i8[2,1]{1, 2}"}), "i8[2,2]{1, 1, 2, 2}");
  EXPECT_EQ(Of("slice", "starts=[1,2] steps=[1,-2] shape=[1,2]", {x}), "i8[1,2]{6, 4}");
  EXPECT_EQ(Of("slice", "starts=[9,9] steps=[1,1] shape=[0,2]", {x}), "i8[0,2]{}");
  EXPECT_EQ(Of("pad", "before=[0,1] after=[1,0]", {x, "i8[]{9}"}),
            "i8[3,4]{9, 1, 2, 3, 9, 4, 5, 6, 9, 9, 9, 9}");
  EXPECT_EQ(Of("concat", "axis=1", {"i8[2,1]{7, 8}", "i8[2,0]{}", x}),
            "i8[2,4]{7, 1, 2, 3, 8, 4, 5, 6}");
  EXPECT_EQ(Of("gather", "axis=1", {x, "i32[2,2]{-1, 9, -9, 1}"}), "i8[2,2]{3, 3, 4, 5}");
  EXPECT_EQ(Of("gather", "axis=0", {x, "i64[1,3]{1, 0, 1}"}), "i8[1,3]{4, 2, 6}");
}

// Adding 1 to 2^24 changes nothing in f32, so the sum shows the order.
TEST(Evaluate, ReducesTheLastAxisInLanes) {
  auto sum = [](const Ints& extents, const Ints& ones) {
    Tensor x(DType::kF32, extents);
    x.mutable_data<float>()[0] = 0x1p24;
    for (int64_t i : ones) x.mutable_data<float>()[i] = 1;
    return EvaluateOp(Reduce{Fn::kAdd, 0}, {x}).DoubleAt(0) - 0x1p24;
  };
  EXPECT_EQ(sum({32}, {1, 17}), 2);     // They share a lane.
  EXPECT_EQ(sum({32}, {1, 9}), 2);      // Their lanes meet first.
  EXPECT_EQ(sum({32}, {2, 3}), 0);      // Each meets lane 0 alone.
  EXPECT_EQ(sum({31}, {17, 25}), 0);    // The tail goes in order.
  EXPECT_EQ(sum({32, 1}, {1, 17}), 0);  // So does any other axis.
}

TEST(Evaluate, FoldsStartFromTheIdentity) {
  EXPECT_EQ(Of("reduce", "combine=max axis=0", {"f32[0,1]{}"}), "f32[1,1]{-inf}");
  EXPECT_EQ(Of("reduce", "combine=min axis=0", {"u64[0]{}"}), "u64[1]{18446744073709551615}");
  EXPECT_EQ(Of("reduce", "combine=mul axis=1", {"i32[2,2,1]{2, 3, 4, 5}"}), "i32[2,1,1]{6, 20}");
  EXPECT_EQ(Of("matmul", "", {"f32[1,0]{}", "f32[0,2]{}"}), "f32[1,2]{0, 0}");
}

TEST(Evaluate, MatMul) {
  EXPECT_EQ(Of("matmul", "", {"i32[2,1,2]{1, 2, 3, 4}", "i32[2,2,2]{1, 2, 3, 4, 5, 6, 7, 8}"}),
            "i32[2,1,2]{7, 10, 43, 50}");
  EXPECT_EQ(Of("matmul", "", {"f32[1,2]{-16785408, 4097}", "f32[2,1]{1, 4097}"}), "f32[1,1]{1}");
}

TEST(Evaluate, Conv) {
  EXPECT_EQ(Of("conv", "strides=[1] dilations=[2] before=[1] extents=[2] groups=2",
               {"f32[1,3,2]{1, 2, 3, 4, 5, 6}", "f32[2,1,2]{1, 10, 100, 1000}"}),
            "f32[1,2,2]{300, 4000, 501, 6020}");
  EXPECT_EQ(Of("conv", "strides=[1,1] dilations=[1,1] before=[0,0] extents=[1,1] groups=1",
               {"i32[2,1,2,2]{1, 2, 3, 4, 5, 6, 7, 8}", "i32[1,2,2,1]{1000, 100, 10, 1}"}),
            "i32[2,1,1,1]{1234, 5678}");
  Tensor padded = EvaluateOp(Conv{{{1}, {1}, {1}, {1}}, 1},
                             {Literal("f32[1,1,1]{1}"), Literal("f32[2,1,1]{inf, 1}")});
  EXPECT_TRUE(SameBits(padded, Literal("f32[1,1,1]{nan}")));
}

TEST(Evaluate, Window) {
  EXPECT_EQ(Of("window",
               "combine=max taps=[2,2] strides=[1,2] dilations=[1,1] before=[0,1] extents=[1,3]",
               {"f32[1,2,3,1]{-1, -2, -3, -4, -5, 6}"}),
            "f32[1,1,3,1]{-1, 6, -inf}");
}

TEST(Evaluate, IfDefinesItsExtents) {
  const std::string graph = R"(
    graph(%flag: bool[], %x: i8[n]) {
      %y = if(%flag) results=[i8[m]] { %twice = concat(%x, %x) axis=0 return %twice } { return %x }
      %size = from_dims type=i64[] elements=[m]
      return %y, %size
    })";
  EXPECT_EQ(Results(graph, {"bool[]{1}", "i8[2]{1, 2}"}), "i8[4]{1, 2, 1, 2} i64[]{4}");
  EXPECT_EQ(Results(graph, {"bool[]{0}", "i8[2]{1, 2}"}), "i8[2]{1, 2} i64[]{2}");
}

TEST(Evaluate, LoopCarriesAGrowingValue) {
  const std::string graph = R"(
    graph(%go: bool[], %x: i64[n]) {
      %last = constant value=i64[]{2}
      %y = loop(%go, %x) max_trips=9 trip=t trips=made results=[i64[m]] (%so_far: i64[k]) {
        %trip = from_dims type=i64[] elements=[t]
        %size = from_dims type=i64[1] elements=[k]
        %longer = concat(%so_far, %size) axis=0
        %more = map(%trip, %last) fn=lt
        return %more, %longer
      }
      return %y
    })";
  EXPECT_EQ(Results(graph, {"bool[]{1}", "i64[1]{9}"}), "i64[4]{9, 1, 2, 3}");
  EXPECT_EQ(Results(graph, {"bool[]{0}", "i64[1]{9}"}), "i64[1]{9}");
}

TEST(Evaluate, KernelsInsert) {
  const std::string graph = R"(
    graph(%x: i8[n]) {
      %empty = uninitialized type=i8[2*n]
      %half = insert(%empty, %x) starts=[n]
      %y = kernel(%half, %x) (%into: i8[2*n], %a: i8[n]) {
        %square = map(%a, %a) fn=mul
        %full = insert(%into, %square) starts=[0]
        return %full
      }
      return %y
    })";
  EXPECT_EQ(Results(graph, {"i8[2]{2, 3}"}), "i8[4]{4, 9, 2, 3}");
}

TEST(Evaluate, ReportsEachFailure) {
  const std::string graph = R"(
    symbols n=0..4, k=0..9
    require lhs=1 relation=at_most rhs=n message="empty"
    graph(%x: i8[n,n], %count: i64[], %fine: bool[]) {
      to_dim(%count) symbol=k
      check lhs=k relation=at_most rhs=n failure=over_bound message="too many"
      assert(%fine) failure=bad_index message="not fine"
      %y = iota count=k
      return %y
    })";
  auto expect_failure = [&](const Texts& inputs, Failure failure, const std::string& message) {
    try {
      ADD_FAILURE() << Results(graph, inputs);
    } catch (const CheckFailed& error) {
      EXPECT_EQ(error.failure, failure);
      EXPECT_THAT(error.what(), testing::HasSubstr(message));
    }
  };
  EXPECT_EQ(Results(graph, {"i8[2,2]{0}", "i64[]{2}", "bool[]{1}"}), "i64[2]{0, 1}");
  expect_failure({"i8[2,3]{0}", "i64[]{2}", "bool[]{1}"}, Failure::kBadArgument, "shape [n,n]");
  expect_failure({"i8[5,5]{0}", "i64[]{2}", "bool[]{1}"}, Failure::kBadArgument, "shape [n,n]");
  expect_failure({"i8[0,0]{}", "i64[]{0}", "bool[]{1}"}, Failure::kBadArgument, "empty");
  expect_failure({"i8[2,2]{0}", "i64[]{-1}", "bool[]{1}"}, Failure::kBadArgument, "out of range");
  expect_failure({"i8[2,2]{0}", "i64[]{3}", "bool[]{1}"}, Failure::kOverBound, "too many");
  expect_failure({"i8[2,2]{0}", "i64[]{2}", "bool[]{0}"}, Failure::kBadIndex, "not fine");
}

}  // namespace
}  // namespace sylvite
