// Hoisting and appending: what each makes of a loop, and that the numbers stay.

#include <gtest/gtest.h>

#include <format>

#include "ir/evaluate.h"
#include "ir/passes/append_in_place.h"
#include "ir/passes/hoist.h"
#include "ir/passes/passes.h"
#include "ir/text.h"
#include "ir/verify.h"

namespace sylvite {
namespace {

template <typename T>
int Count(const Region& region) {
  int count = 0;
  ForEachNode(region, [&](const Node& node) { count += node.As<T>() != nullptr ? 1 : 0; });
  return count;
}

const Region& LoopBody(const Graph& graph) {
  for (const auto& node : graph.body.nodes) {
    if (node->As<Loop>() != nullptr) return node->regions[0];
  }
  throw std::logic_error("no loop");
}

// Each graph takes an i64[2,n] and whether to make any trip.
void ExpectSameNumbers(const std::string& text) {
  const Graph before = Parse(text);
  const Graph after = RunPasses(Parse(text));
  for (const int go : {0, 1}) {
    const std::vector<Tensor> inputs = {Tensor::FromInts(DType::kI64, {2, 3}, {1, 2, 3, 4, 5, 6}),
                                        Tensor::FromInts(DType::kBool, {}, {go})};
    EXPECT_EQ(Evaluate(after, inputs), Evaluate(before, inputs));
  }
}

// Makes five trips. Each appends, on the inner axis, the sums of what is there.
std::string GrowingCache(std::string_view max_trips, std::string_view extent,
                         std::string_view last_extent) {
  return std::format(R"(
    graph(%x: i64[2,n], %go: bool[]) {{
      %y = loop(%go, %x) max_trips={0} trip=t trips=made results=[i64[2,{2}]] (%cache: i64[2,{1}]) {{
        %sums = reduce(%cache) combine=add axis=1
        %once = concat(%cache, %sums) axis=1
        %twice = concat(%once, %sums) axis=1
        %more = from_dims type=bool[] elements=[min(max(4-t,0),1)]
        return %more, %twice
      }}
      return %y as "y" ?
    }})",
                     max_trips, extent, last_extent);
}

TEST(AppendInPlace, MakesRoomOnceForABoundedLoop) {
  const std::string text = GrowingCache("8", "n+2*t", "n+2*made");
  const Graph graph = AppendInPlace(Parse(text));
  Verify(graph);
  EXPECT_EQ(Count<Concat>(graph.body), 0);
  EXPECT_EQ(Count<Reserve>(graph.body), 0);
  EXPECT_EQ(LoopBody(graph).parameters[0]->shape()[1], Dim::Symbol("n") + 16);
  ExpectSameNumbers(text);
}

TEST(AppendInPlace, GrowsWhereThereIsNoBound) {
  for (const std::string& text :
       {GrowingCache("2147483647", "n+2*t", "n+2*made"), GrowingCache("8", "k", "m")}) {
    const Graph graph = AppendInPlace(Parse(text));
    Verify(graph);
    EXPECT_EQ(Count<Concat>(graph.body), 0);
    EXPECT_EQ(Count<Reserve>(graph.body), 2);
    ExpectSameNumbers(text);
  }
}

TEST(AppendInPlace, LeavesPrependingAlone) {
  const std::string text = R"(
    graph(%x: i64[2,n], %go: bool[]) {
      %y = loop(%go, %x) max_trips=3 trip=t trips=made results=[i64[2,n+made]] (%a: i64[2,n+t]) {
        %sums = reduce(%a) combine=add axis=1
        %longer = concat(%sums, %a) axis=1
        return %go, %longer
      }
      return %y as "y" ?
    })";
  EXPECT_EQ(Count<Concat>(AppendInPlace(Parse(text)).body), 1);
  ExpectSameNumbers(text);
}

TEST(HoistInvariants, MovesOnlyWhatNeedsNeitherTheTripNorACheck) {
  const std::string text = R"(
    graph(%x: i64[2,n], %go: bool[]) {
      %zero = constant value=i64[2,1]{0}
      %y = loop(%go, %zero) max_trips=3 trip=t trips=made results=[i64[2,1]] (%sum: i64[2,1]) {
        %largest = reduce(%x) combine=max axis=1
        %moving = slice(%x) starts=[0,t] steps=[1,1] shape=[2,1]
        check lhs=3 relation=at_most rhs=n
        %third = slice(%x) starts=[0,2] steps=[1,1] shape=[2,1]
        %product = map(%largest, %moving) fn=mul
        %term = map(%product, %third) fn=add
        %next = map(%sum, %term) fn=add
        return %go, %next
      }
      return %y
    })";
  const Graph graph = HoistInvariants(Parse(text));
  Verify(graph);
  EXPECT_EQ(Count<Reduce>(LoopBody(graph)), 0);
  EXPECT_EQ(Count<Slice>(LoopBody(graph)), 2);
  EXPECT_EQ(Count<Check>(LoopBody(graph)), 1);
  ExpectSameNumbers(text);
}

}  // namespace
}  // namespace sylvite
