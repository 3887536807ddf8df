#include "ir/fold.h"

#include <gtest/gtest.h>

#include <random>

#include "ir/evaluate.h"
#include "ir/text.h"

namespace sylvite {
namespace {

// What the last of the nodes folds to: "-", a constant's type, or the elements.
std::string Folded(const std::string& nodes) {
  Graph graph = Parse(R"(
    graph(%data: f32[4]) {
      %shape = from_dims type=i64[3] elements=[b,s,768]
      %b = from_dims type=i64[] elements=[b]
      )" + nodes + " return }");
  const Node& node = *graph.body.nodes.back();
  std::optional<Op> op = Fold(node.op, node.inputs, node.output()->type);
  if (!op) return "-";
  const Value* value = graph.body.Append(*op, {}).output();
  EXPECT_TRUE(value->type == node.output()->type);
  std::optional<std::vector<Dim>> elements = KnownElements(value);
  return (value->From<Constant>() ? "constant " : "") +
         (elements ? ToString(*elements) : ToString(value->type));
}

TEST(Fold, MovesExtents) {
  EXPECT_EQ(Folded("%y = slice(%shape) starts=[1] steps=[-1] shape=[2]"), "[s,b]");
  EXPECT_EQ(Folded("%y = pad(%shape, %b) before=[0] after=[1]"), "[b,s,768,b]");
  EXPECT_EQ(Folded("%c = constant value=i64[1]{-1} %y = concat(%c, %shape) axis=0"),
            "[-1,b,s,768]");
  EXPECT_EQ(Folded("%c = constant value=i32[1]{-1} %y = gather(%shape, %c) axis=0"),
            "constant [768]");
  EXPECT_EQ(Folded("%y = gather(%shape, %shape) axis=0"), "-");
  EXPECT_EQ(Folded("%c = from_dims type=i64[1] elements=[s] %y = broadcast(%c) shape=[2]"),
            "[s,s]");
  EXPECT_EQ(Folded("%y = slice(%shape) starts=[b] steps=[1] shape=[1]"), "-");
}

TEST(Fold, ComputesWithExtents) {
  EXPECT_EQ(Folded("%y = reduce(%shape) combine=mul axis=0"), "[768*b*s]");
  EXPECT_EQ(Folded("%c = constant value=i64[3]{-1} %y = map(%shape, %c) fn=eq"),
            "constant [0,0,0]");
  EXPECT_EQ(Folded("%c = constant value=i64[3]{1, 2, 12} %y = map(%shape, %c) fn=div"),
            "[b,s/2,64]");
  EXPECT_EQ(Folded("%c = constant value=i64[]{9223372036854775807} %y = map(%b, %c) fn=min"),
            "[b]");
  EXPECT_EQ(Folded("%y = cast(%shape) to=i32"), "[b,s,768]");
  EXPECT_EQ(Folded("%y = from_dims type=i64[1] elements=[3]"), "constant [3]");
}

TEST(Fold, LeavesWhatMayWrap) {
  EXPECT_EQ(Folded("%y = cast(%b) to=i16"), "-");
  EXPECT_EQ(Folded("%c = from_dims type=i32[] elements=[b] %y = map(%c, %c) fn=add"), "-");
  EXPECT_EQ(Folded("%c = constant value=i64[]{9223372036854775807} %y = map(%b, %c) fn=add"), "-");
  EXPECT_EQ(Folded("%c = from_dims type=i64[] elements=[b*b*b] %y = map(%c, %b) fn=max"), "-");
}

TEST(Fold, MakesNothingHuge) {
  const std::string weights = "%w = constant value=i8[100,100]{1} ";
  const std::string ones =
      "%one = constant value=i8[1,1]{1} %ones = broadcast(%one) shape=[100,100] ";
  EXPECT_EQ(Folded(weights + ones + "%y = map(%w, %ones) fn=add"), "constant i8[100,100]");
  EXPECT_EQ(Folded(weights + "%y = concat(%w, %w, %w) axis=0"), "constant i8[300,100]");
  EXPECT_EQ(Folded(weights + "%y = cast(%w) to=i16"), "constant i16[100,100]");
  EXPECT_EQ(Folded(weights + "%y = cast(%w) to=f32"), "-");
  EXPECT_EQ(Folded(ones), "-");
  EXPECT_EQ(Folded(ones + "%y = map(%ones, %ones) fn=add"), "-");
  EXPECT_EQ(Folded("%w = constant value=i8[400,400]{1} %y = matmul(%w, %w)"), "-");
  EXPECT_EQ(Folded("%y = iota count=3"), "constant [0,1,2]");
  EXPECT_EQ(Folded("%y = iota count=100000"), "-");
  EXPECT_EQ(Folded("%y = uninitialized type=f32[2]"), "-");
}

TEST(Fold, AnEmptyResultIsConstant) {
  EXPECT_EQ(Folded("%y = slice(%data) starts=[b] steps=[1] shape=[0]"), "constant f32[0]");
}

TEST(Fold, SeesThroughBroadcasts) {
  Graph graph = Parse(R"(
    graph() {
      %one = constant value=i64[1,1]{7}
      %row = broadcast(%one) shape=[1,2]
      %rows = broadcast(%row) shape=[n,2]
      %pair = constant value=i64[2]{7}
      %huge = constant value=u64[]{18446744073709551615}
      return %row, %rows, %pair, %huge
    })");
  const Values& values = graph.body.results;
  EXPECT_EQ(ToString(*KnownElements(values[0])), "[7,7]");
  EXPECT_FALSE(KnownElements(values[1]));
  EXPECT_FALSE(KnownElements(values[3]));
  EXPECT_EQ(KnownSplat(values[1])->IntAt(0), 7);
  EXPECT_FALSE(KnownSplat(values[2]));
}

TEST(Fold, AgreesWithTheEvaluator) {
  const Dim n = Dim::Symbol("n", {0, 12});
  const std::vector<Dim> numbers = {n,  n - 5, 10 * n, -n,   Min(n, 3), n * n - 40, 0,
                                    -1, 3,     127,    -128, INT64_MAX, INT64_MIN,  n * (1L << 59)};
  const std::vector<Dim> truths = {0, 1, IsLess(n, 4), IsEqual(n, 2), IsLess(1, n)};
  std::mt19937 random(1);
  int folds = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    Graph graph;
    graph.body.AddParameter({DType::kU8, {n}});
    // Through a cast, which folds only if the type holds the element.
    auto operand = [&](DType dtype) {
      const std::vector<Dim>& pool = dtype == DType::kBool ? truths : numbers;
      Op source = FromDims{{DType::kI64, {}}, {pool[random() % pool.size()]}};
      const Value* wide = graph.body.Append(source, {}).output();
      std::optional<Op> cast = Fold(Cast{dtype}, {wide}, {dtype, {}});
      return graph.body.Append(cast.value_or(FromDims{{dtype, {}}, {1}}), {}).output();
    };
    auto dtype = static_cast<DType>(random() % 9);
    auto fn = static_cast<Fn>(random() % 17);
    Op op = Map{fn};
    Values inputs = {operand(dtype), operand(dtype)};
    if (fn == Fn::kSelect) {
      inputs.insert(inputs.begin(), operand(DType::kBool));
    } else if (fn >= Fn::kSqrt ||
               (dtype == DType::kBool && (fn <= Fn::kDiv || fn == Fn::kShl || fn == Fn::kShr))) {
      op = Cast{static_cast<DType>(random() % 9)};
      inputs.pop_back();
    }
    const Value* plain = graph.body.Append(op, inputs).output();
    std::optional<Op> folded = Fold(op, inputs, plain->type);
    if (!folded) continue;
    ++folds;
    // As i64 too, which shows an element that its own type would have wrapped.
    const Value* known = graph.body.Append(*folded, {}).output();
    Op wide = FromDims{{DType::kI64, {}}, KnownElements(known).value_or(std::vector<Dim>{0})};
    graph.body.results = {plain, known, graph.body.Append(wide, {}).output()};
    for (int64_t extent : {0, 1, 2, 5, 12}) {
      std::vector<Tensor> results = Evaluate(graph, {Tensor(DType::kU8, {extent})});
      ASSERT_TRUE(results[0] == results[1]) << Print(graph);
      if (KnownElements(known)) ASSERT_EQ(results[2].IntAt(0), results[0].IntAt(0)) << Print(graph);
    }
  }
  EXPECT_GT(folds, 2500);
}

}  // namespace
}  // namespace sylvite
