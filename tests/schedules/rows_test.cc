#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using RowsTest = DifferentialTest;

// Shaped like a softmax: two folds, and a dear value that both the second and the result need.
std::string Normalise(int axis) {
  return std::format(R"(
    symbols b=0..3, m, n
    graph(%x: f32[b,m,n], %gain: f32[1,1,n]) {{
      %top = reduce(%x) combine=max axis={0}
      %tops = broadcast(%top) shape=[b,m,n]
      %below = map(%x, %tops) fn=sub
      %square = map(%below, %below, %x) fn=fma
      %cube = map(%square, %below) fn=mul
      %total = reduce(%cube) combine=add axis={0}
      %scale = map(%total, %total, %top) fn=fma
      %scales = broadcast(%scale) shape=[b,m,n]
      %gains = broadcast(%gain) shape=[b,m,n]
      %y = map(%cube, %scales, %gains) fn=fma
      return %y
    }})",
                     axis);
}

TEST_P(RowsTest, AlongDynamicRows) { CheckDynamic(Normalise(2)); }
TEST_P(RowsTest, AcrossDynamicRows) { CheckDynamic(Normalise(1)); }

TEST_P(RowsTest, StaticRows) {
  for (const int64_t n : {lanes() - 1, lanes() + 1, int64_t{48}, int64_t{53}}) {
    CheckStatic(Normalise(2), {{"b", 1}, {"m", 3}, {"n", n}});
  }
  for (const int64_t n : {int64_t{1}, lanes() - 1, lanes() + 1}) {
    CheckStatic(Normalise(1), {{"b", 2}, {"m", 21}, {"n", n}});
  }
}

TEST_P(RowsTest, LargeEnoughForThreads) {
  Check(Normalise(2), {{"b", 1}}, {{{"m", 101}, {"n", 333}}});
}

constexpr std::string_view kFolds = R"(
  symbols m, n
  graph(%x: f32[m,n], %special: f32[m,n], %special_int: i32[m,n], %flags: bool[m,n]) {
    %sums = reduce(%x) combine=add axis=1
    %column_sums = reduce(%x) combine=add axis=0
    %least = reduce(%special) combine=min axis=1
    %products = reduce(%special_int) combine=mul axis=1
    %all = reduce(%flags) combine=min axis=1
    %any = reduce(%flags) combine=max axis=0
    return %sums, %column_sums, %least, %products, %all, %any
  })";

TEST_P(RowsTest, PlainFolds) {
  CheckDynamic(kFolds);
  CheckStatic(kFolds, {{"m", 3}, {"n", 4 * lanes() + 1}});
  CheckStatic(kFolds, {{"m", 0}, {"n", 2}});
}

// The shares take the scores' place. The centred rows cannot, since they are read to the end.
TEST_P(RowsTest, LongRowsBetweenOtherKernels) {
  constexpr std::string_view kText = R"(
    symbols n
    graph(%q: f32[5,3], %k: f32[3,n], %v: f32[n,n]) {
      %scores = matmul(%q, %k)
      %top = reduce(%scores) combine=max axis=1
      %tops = broadcast(%top) shape=[5,n]
      %below = map(%scores, %tops) fn=sub
      %square = map(%below, %below) fn=mul
      %cube = map(%square, %below) fn=mul
      %sum = reduce(%cube) combine=add axis=1
      %sums = broadcast(%sum) shape=[5,n]
      %shares = map(%cube, %sums) fn=div
      %mixed = matmul(%shares, %v)
      %low = reduce(%mixed) combine=min axis=1
      %lows = broadcast(%low) shape=[5,n]
      %centred = map(%mixed, %lows) fn=sub
      %y = matmul(%centred, %v)
      return %y
    })";
  CheckStatic(kText, {{"n", 211}});
  Check(kText, {}, {{{"n", 1}}, {{"n", 149}}});
}

TEST_P(RowsTest, ASumOfWhatCancelsKeepsItsNaNs) {
  CheckStatic(R"(
    graph(%special: f32[9,2], %special_long: f32[9,32]) {
      %a = map(%special, %special) fn=sub
      %b = map(%special_long, %special_long) fn=sub
      %short = reduce(%a) combine=add axis=1
      %long = reduce(%b) combine=add axis=1
      return %short, %long
    })");
}

SYLVITE_ON_EACH_TARGET(RowsTest);

}  // namespace
}  // namespace sylvite
