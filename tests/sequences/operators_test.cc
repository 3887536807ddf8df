// The expected values are worked out from the text of ONNX's specification.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "tests/sequences/harness.h"

namespace sylvite {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

NamedValue Mixed() { return Many({"float[2] {1,2}", "float {3}", "float[1,2] {4,5}"}); }

TEST(SequenceErase, TakesEveryPositionAtRunTime) {
  const TestModel erase(
      R"(g (seq(float[]) s, int64 p) => (y) { ["drop"] y = SequenceErase(s, p) })");
  const char* const without[] = {"<[]{3} [1,2]{4,5}>", "<[2]{1,2} [1,2]{4,5}>", "<[2]{1,2} []{3}>"};
  for (int p = -3; p < 3; ++p) EXPECT_EQ(erase({Mixed(), Int(p)}), without[(p + 3) % 3]) << p;
  EXPECT_EQ(erase({Many({"float[0] {}"}), Int(0)}), "<>");
  for (const int64_t p : {int64_t{3}, int64_t{-4}, int64_t{1} << 32, INT64_MIN, INT64_MAX}) {
    EXPECT_THAT(erase({Mixed(), Int(p)}), StartsWith("bad index: node \"drop\"")) << p;
  }
  EXPECT_THAT(erase({Many({}), Int(0)}), StartsWith("bad index"));
}

TEST(SequenceErase, TakesOmittedAndConstantPositions) {
  const TestModel erase(R"(g (seq(float[]) s) => (last, first) <int32 p = {-3}> {
      last = SequenceErase(s)
      first = SequenceErase(s, p) })");
  EXPECT_EQ(erase({Mixed()}), "<[2]{1,2} []{3}>; <[]{3} [1,2]{4,5}>");
  EXPECT_THAT(erase({Many({})}), StartsWith("bad index"));
  EXPECT_THAT(erase({Many({"float {1}", "float {2}"})}), StartsWith("bad index"));
}

TEST(Positions, AreRefusedWhenCompilingIfThatIsKnown) {
  auto fault = [](const char* node, int64_t position) {
    return FaultOf(
        std::format("g (float[2] a, float[n] b) => (y) <int64 p = {{{}}}> {{ s = "
                    "SequenceConstruct(a, b) y = {} }}",
                    position, node));
  };
  for (const char* node : {"SequenceErase(s, p)", "SequenceAt(s, p)"}) {
    for (const int p : {-2, 1}) EXPECT_EQ(fault(node, p), "");
    for (const int64_t p : {int64_t{-3}, int64_t{2}, INT64_MIN, INT64_MAX}) {
      EXPECT_THAT(fault(node, p),
                  HasSubstr(std::format("position {} is out of range for a sequence of 2", p)));
    }
  }
  for (const int p : {-2, 2}) EXPECT_EQ(fault("SequenceInsert(s, a, p)", p), "");
  for (const int p : {-3, 3}) EXPECT_THAT(fault("SequenceInsert(s, a, p)", p), HasSubstr("range"));
  EXPECT_THAT(FaultOf("g () => (y) { s = SequenceEmpty() y = SequenceErase(s) }"),
              HasSubstr("the sequence is empty"));
  EXPECT_THAT(FaultOf("g (int64 a) => (y) { s = SequenceEmpty() y = SequenceInsert(s, a) }"),
              HasSubstr("i64 cannot go into a sequence of f32"));
}

TEST(SequenceInsert, TakesEveryPositionAtRunTime) {
  const TestModel insert(R"(g (seq(float[]) s, float[n] x, int64 p) => (y, length) {
      y = SequenceInsert(s, x, p)
      length = SequenceLength(y) })");
  const NamedValue two = Many({"float[2] {1,2}", "float {3}"});
  const NamedValue x = One("float[1] {9}");
  for (int p : {0, -2}) EXPECT_EQ(insert({two, x, Int(p)}), "<[1]{9} [2]{1,2} []{3}>; []{3}");
  for (int p : {1, -1}) EXPECT_EQ(insert({two, x, Int(p)}), "<[2]{1,2} [1]{9} []{3}>; []{3}");
  EXPECT_EQ(insert({two, x, Int(2)}), "<[2]{1,2} []{3} [1]{9}>; []{3}");
  EXPECT_EQ(insert({Many({}), One("float[0] {}"), Int(0)}), "<[0]{}>; []{1}");
  for (int p : {3, -3}) EXPECT_THAT(insert({two, x, Int(p)}), StartsWith("bad index"));
}

TEST(SequenceAt, ReadsShapesAtRunTime) {
  const TestModel at(R"(g (float[2] a, float[n] b, int64 p) => (same, ragged) {
      s = SequenceConstruct(a, a, a)
      same = SequenceAt(s, p)
      t = SequenceConstruct(b, a)
      ragged = SequenceAt(t, p) })");
  auto run = [&](int p) { return at({One("float[2] {1,2}"), One("float[3] {3,4,5}"), Int(p)}); };
  for (int p : {0, -2}) EXPECT_EQ(run(p), "[2]{1,2}; [3]{3,4,5}");
  for (int p : {1, -1}) EXPECT_EQ(run(p), "[2]{1,2}; [2]{1,2}");
  for (int p : {2, -3}) EXPECT_THAT(run(p), StartsWith("bad index"));
}

TEST(SequenceAt, TakesAnUnknownRankFromTheDeclaration) {
  const TestModel at("g (seq(float[]) s, int64 p) => (float[?,?] y) { y = SequenceAt(s, p) }");
  EXPECT_EQ(at({Mixed(), Int(2)}), "[1,2]{4,5}");
  EXPECT_THAT(at({Mixed(), Int(0)}), StartsWith("bad argument"));
}

TEST(SequenceAt, LeavesAnUndeclaredRankToTheCall) {
  const TestModel at("g (seq(float[]) s, int64 p) => (y) { t = SequenceAt(s, p) y = Shape(t) }");
  EXPECT_EQ(at({Mixed(), Int(2)}), "[2]{1,2}");
}

constexpr char kMatrix[] = "int32[2,3] {1,2,3,4,5,6}";

TEST(SplitToSequence, SplitsBySize) {
  const TestModel split(R"(g (int32[m,n] x, int64 size) => (parts, columns) {
      parts = SplitToSequence<axis=-1>(x, size)
      columns = SplitToSequence<axis=1, keepdims=0>(x) })");
  const std::string columns = "; <[2]{1,4} [2]{2,5} [2]{3,6}>";
  EXPECT_EQ(split({One(kMatrix), Int(2)}), "<[2,2]{1,2,4,5} [2,1]{3,6}>" + columns);
  for (int size : {3, 7}) {
    EXPECT_EQ(split({One(kMatrix), Int(size)}), "<[2,3]{1,2,3,4,5,6}>" + columns);
  }
  EXPECT_EQ(split({One("int32[2,0] {}"), Int(2)}), "<>; <>");
  EXPECT_THAT(split({One(kMatrix), Int(0)}), StartsWith("bad argument"));
}

TEST(SplitToSequence, SplitsByAListOfAnyLength) {
  const TestModel split(
      "g (int32[2,3] x, int64[k] sizes) => (y) { y = SplitToSequence<axis=1>(x, sizes) }");
  EXPECT_EQ(split({One(kMatrix), One("int64[3] {1,0,2}")}), "<[2,1]{1,4} [2,0]{} [2,2]{2,3,5,6}>");
  for (const char* sizes : {"int64[2] {1,1}", "int64[2] {2,2}", "int64[2] {-1,4}", "int64[0] {}"}) {
    EXPECT_THAT(split({One(kMatrix), One(sizes)}), StartsWith("bad argument")) << sizes;
  }
}

TEST(ConcatFromSequence, JoinsTensorsThatDifferOnTheAxis) {
  const TestModel rows("g (seq(int32[?,?]) s) => (y) { y = ConcatFromSequence<axis=0>(s) }");
  const TestModel columns("g (seq(int32[?,?]) s) => (y) { y = ConcatFromSequence<axis=-1>(s) }");
  const NamedValue taller = Many({kMatrix, "int32[0,3] {}", "int32[1,3] {7,8,9}"});
  const NamedValue wider = Many({kMatrix, "int32[2,0] {}", "int32[2,1] {7,8}"});
  EXPECT_EQ(rows({taller}), "[3,3]{1,2,3,4,5,6,7,8,9}");
  EXPECT_EQ(columns({wider}), "[2,4]{1,2,3,7,4,5,6,8}");
  EXPECT_THAT(rows({wider}), StartsWith("bad argument"));
  EXPECT_THAT(columns({taller}), StartsWith("bad argument"));
  EXPECT_THAT(rows({Many({})}), StartsWith("bad argument"));
}

TEST(ConcatFromSequence, Stacks) {
  const TestModel stack(R"(g (seq(int32[?]) s) => (first, last) {
      first = ConcatFromSequence<axis=0, new_axis=1>(s)
      last = ConcatFromSequence<axis=-1, new_axis=1>(s) })");
  EXPECT_EQ(stack({Many({"int32[3] {1,2,3}", "int32[3] {4,5,6}"})}),
            "[2,3]{1,2,3,4,5,6}; [3,2]{1,4,2,5,3,6}");
  EXPECT_THAT(stack({Many({"int32[1] {1}", "int32[0] {}", "int32[2] {2,3}"})}),
              StartsWith("bad argument"));
}

TEST(SequenceMap, TakesSequencesAndTensors) {
  const TestModel map(R"(g (seq(float[?]) s, seq(float[]) t, float k) => (sums, shapes) {
      sums, shapes = SequenceMap(s, t, k) <body = b (float[?] x, float[?] y, float z) => (u, v) {
        u = Sum(x, y, z)
        v = Shape(x) }> })");
  const NamedValue s = Many({"float[2] {1,2}", "float[1] {3}"});
  const NamedValue k = One("float {10}");
  EXPECT_EQ(map({s, s, k}), "<[2]{12,14} [1]{16}>; <[1]{2} [1]{1}>");
  EXPECT_EQ(map({Many({}), Many({}), k}), "<>; <>");
  EXPECT_THAT(map({s, Many({"float[1] {3}"}), k}), StartsWith("bad argument"));
}

TEST(Loops, AppendAndConcatenate) {
  const TestModel count(R"(g (int64 n) => (s, y) <int64[1] axes = {0}> {
      e = SequenceEmpty<dtype=7>()
      s = Loop(n, "", e) <body = b (int64 i, bool c, so_far) => (c, next) {
        x = Unsqueeze(i, axes)
        next = SequenceInsert(so_far, x) }>
      y = ConcatFromSequence<axis=0>(s) })");
  EXPECT_EQ(count({Int(3)}), "<[1]{0} [1]{1} [1]{2}>; [3]{0,1,2}");
  EXPECT_THAT(count({Int(200)}), testing::EndsWith(",198,199}"));
}

TEST(Loops, EraseUntilNothingIsLeft) {
  const TestModel reverse(R"(g (seq(float[?]) s, int64 n) => (rest, reversed) <int64 front = {0}> {
      e = SequenceEmpty()
      rest, reversed = Loop(n, "", s, e) <body = b (int64 i, bool c, from, to) => (c, less, more) {
        x = SequenceAt(from, front)
        less = SequenceErase(from, front)
        more = SequenceInsert(to, x, front) }> })");
  const NamedValue s = Many({"float[2] {1,2}", "float[0] {}", "float[1] {3}"});
  EXPECT_EQ(reverse({s, Int(0)}), "<[2]{1,2} [0]{} [1]{3}>; <>");
  EXPECT_EQ(reverse({s, Int(2)}), "<[1]{3}>; <[0]{} [2]{1,2}>");
  EXPECT_EQ(reverse({s, Int(3)}), "<>; <[1]{3} [0]{} [2]{1,2}>");
  EXPECT_THAT(reverse({s, Int(4)}), StartsWith("bad index"));
}

TEST(Loops, KeepAWindowOfTheLastTwo) {
  const TestModel fibonacci(
      R"(g (int64 n) => (y) <int64 zero = {0}, int64 one = {1}, int64 back = {-1}> {
      s = SequenceConstruct(zero, one)
      y = Loop(n, "", s) <body = b (int64 i, bool c, window) => (c, next) {
        p = SequenceAt(window, zero)
        q = SequenceAt(window, back)
        sum = Add(p, q)
        longer = SequenceInsert(window, sum)
        next = SequenceErase(longer, zero) }> })");
  EXPECT_EQ(fibonacci({Int(0)}), "<[]{0} []{1}>");
  EXPECT_EQ(fibonacci({Int(10)}), "<[]{55} []{89}>");
}

TEST(Loops, PopFromASequenceOfKnownTensors) {
  const TestModel pop(R"(g (float[2] a, float b, int64 n) => (y) {
      s = SequenceConstruct(a, b, a)
      y = Loop(n, "", s) <body = body (int64 i, bool c, t) => (c, u) { u = SequenceErase(t) }> })");
  auto run = [&](int n) { return pop({One("float[2] {1,2}"), One("float {3}"), Int(n)}); };
  EXPECT_EQ(run(1), "<[2]{1,2} []{3}>");
  EXPECT_EQ(run(3), "<>");
  EXPECT_THAT(run(4), StartsWith("bad index"));
}

TEST(Optional, IsMadeTestedAndOpened) {
  const TestModel choose(R"(g (bool c, float[n] x) => (y, has) {
      y = If(c) <then_branch = t () => (a) { a = Optional(x) },
                 else_branch = e () => (b) { b = Optional<type = float[]>() }>
      has = OptionalHasElement(y) })");
  EXPECT_EQ(choose({Bool(true), One("float[2] {1,2}")}), "[2]{1,2}; []{true}");
  EXPECT_EQ(choose({Bool(false), One("float[2] {1,2}")}), "none; []{false}");

  const TestModel open(R"(g (optional(float[2]) x) => (y) { ["get"] y = OptionalGetElement(x) })");
  EXPECT_EQ(open({One("float[2] {1,2}")}), "[2]{1,2}");
  EXPECT_THAT(open({None()}), StartsWith("bad argument: node \"get\""));
  EXPECT_THAT(FaultOf("g () => (y) { x = Optional<type = float[2]>() y = OptionalGetElement(x) }"),
              HasSubstr("the optional is empty"));
}

TEST(Optional, IsCarriedByALoop) {
  const TestModel last(R"(g (int64 n) => (y) {
      e = Optional<type = int64>()
      y = Loop(n, "", e) <body = b (int64 i, bool c, before) => (c, now) { now = Optional(i) }> })");
  EXPECT_EQ(last({Int(0)}), "none");
  EXPECT_EQ(last({Int(3)}), "[]{2}");
}

}  // namespace
}  // namespace sylvite
