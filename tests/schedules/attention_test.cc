#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using AttentionTest = DifferentialTest;

TEST_P(AttentionTest, FewQueriesSumInLanesAndManyDoNot) {
  Check(R"(
    symbols m, n
    graph(%q: f32[2,m,37], %special: f16[2,n,37]) {
      %k = cast(%special) to=f32
      %t = transpose(%k) order=[0,2,1]
      %y = matmul(%q, %t)
      return %y
    })",
        {},
        {{{"m", 1}, {"n", 1}},
         {{"m", 3}, {"n", 35}},
         {{"m", 8}, {"n", 16}},
         {{"m", 9}, {"n", 21}},
         {{"m", 2}, {"n", 0}}});
}

TEST_P(AttentionTest, AColumnOfAnyLength) {
  Check(
      R"(
    symbols m, k
    graph(%x: f32[m,k], %w: f32[k,1]) {
      %y = matmul(%x, %w)
      return %y
    })",
      {},
      {{{"m", 19}, {"k", 64}}, {{"m", 1}, {"k", 5}}, {{"m", 4}, {"k", 0}}, {{"m", 7}, {"k", 50}}});
}

// The heads are repeated and the keys scaled, as PyTorch exports it.
TEST_P(AttentionTest, HeadsThatShareACache) {
  Check(R"(
    symbols m, n
    graph(%q: f32[6,m,16], %k: f32[2,1,n,16], %v: f32[2,1,n,16]) {
      %kk = broadcast(%k) shape=[2,3,n,16]
      %keys = reshape(%kk) shape=[6,n,16]
      %t = transpose(%keys) order=[0,2,1]
      %one = constant value=f32[1,1,1]{0.3}
      %scale = broadcast(%one) shape=[6,16,n]
      %scaled = map(%t, %scale) fn=mul
      %scores = matmul(%q, %scaled)
      %top = reduce(%scores) combine=max axis=2
      %tops = broadcast(%top) shape=[6,m,n]
      %weights = map(%scores, %tops) fn=sub
      %vv = broadcast(%v) shape=[2,3,n,16]
      %values = reshape(%vv) shape=[6,n,16]
      %y = matmul(%weights, %values)
      return %y
    })",
        {}, {{{"m", 1}, {"n", 41}}, {{"m", 2}, {"n", 7}}, {{"m", 150}, {"n", 19}}});
}

TEST_P(AttentionTest, ThreadsTakeWholeTilesOfALargeHead) {
  Check(R"(
    symbols b
    graph(%q: f32[b,2,500,16], %k: f32[b,2,530,16], %v: f32[b,2,530,16]) {
      %t = transpose(%k) order=[0,1,3,2]
      %scores = matmul(%q, %t)
      %top = reduce(%scores) combine=max axis=3
      %tops = broadcast(%top) shape=[b,2,500,530]
      %weights = map(%scores, %tops) fn=sub
      %y = matmul(%weights, %v)
      return %y
    })",
        {}, {{{"b", 0}}, {{"b", 1}}});
}

SYLVITE_ON_EACH_TARGET(AttentionTest);

}  // namespace

}  // namespace sylvite
