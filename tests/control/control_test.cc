// Compares compiled control flow with the evaluator, bit for bit, between guard pages.

#include <gtest/gtest.h>

#include <format>
#include <string>
#include <vector>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "ir/evaluate.h"
#include "ir/text.h"

namespace sylvite {
namespace {

// Every graph has these inputs and symbols. `count` is the value of %count.
constexpr char kPrologue[] = R"(
  symbols n, count, i, j, trips, inner_trips, a, b, c, d, e, f, small=0..6
  graph(%x: f32[n], %y: f32[n], %m: f32[2,n], %flag: bool[], %count: i64[]) {
    %true = constant value=bool[]{1}
    %fixed = constant value=f32[3]{7, 8, 9}
    to_dim(%count) symbol=count
)";

Tensor Ramp(const std::vector<int64_t>& extents, double start) {
  std::vector<double> values(Product(ToShape(extents)).offset());
  for (double& value : values) value = start++;
  return Tensor::FromDoubles(DType::kF32, extents, values);
}

void Compare(const Graph& graph, const Executable& executable, const std::vector<Tensor>& inputs,
             const RunOptions& options) {
  std::vector<Tensor> want;
  try {
    want = Evaluate(graph, inputs);
  } catch (const CheckFailed& failed) {
    ASSERT_EQ(failed.failure, Failure::kOverBound);
    try {
      executable.Run(inputs, options);
      ADD_FAILURE() << "the call passed a bound";
    } catch (const RunFailed& run) {
      EXPECT_EQ(run.status, SYLVITE_OVER_BOUND);
    }
    return;
  }
  const std::vector<Tensor> got = executable.Run(inputs, options);
  ASSERT_EQ(got.size(), want.size());
  for (size_t i = 0; i < got.size(); ++i) EXPECT_TRUE(SameBits(got[i], want[i])) << "output " << i;
}

void Check(const std::string& body, const char* target = "host") {
  const std::string text = kPrologue + body + "}";
  const Graph graph = Parse(text);
  const Executable executable(Compile(Parse(text), {.target = &ResolveTarget(target)}));
  struct Case {
    int64_t n, count;
    bool flag;
  };
  bool high = false;
  for (const auto& [n, count, flag] :
       {Case{5, 0, true}, Case{0, 3, false}, Case{1, 1, true}, Case{3, 2, false}, Case{17, 7, true},
        Case{37, 5, false}, Case{2, 6, true}}) {
    SCOPED_TRACE(std::format("n {}, count {}, flag {}", n, count, flag));
    high = !high;
    Compare(graph, executable,
            {Ramp({n}, 1), Ramp({n}, 100), Ramp({2, n}, -50),
             Tensor::FromInts(DType::kBool, {}, std::vector<int64_t>{flag ? 1 : 0}),
             Tensor::FromInts(DType::kI64, {}, std::vector<int64_t>{count})},
            {.threads = high ? 1 : 3, .guard = high ? Guard::kHigh : Guard::kLow});
  }
}

TEST(If, GivesInputsConstantsOuterValuesAndOneValueTwice) {
  Check(R"(
    %outer = map(%x, %y) fn=add
    %p, %q, %r, %s, %t = if(%flag) results=[f32[n], f32[n], f32[a], f32[n], f32[n]] {
      %own = map(%outer, %y) fn=add
      return %own, %own, %fixed, %outer, %x
    } {
      return %x, %outer, %outer, %outer, %y
    }
    %after = map(%p, %outer) fn=add
    return %p, %q, %r, %s, %t, %after, %outer)");
}

TEST(If, PassesOnBlocksOfTheArena) {
  Check(R"(
    %long = iota count=count
    %p, %q = if(%flag) results=[i64[a], i64[b]] {
      %twice = concat(%long, %long) axis=0
      return %twice, %long
    } {
      %short = iota count=n
      return %long, %short
    }
    %all = concat(%p, %q, %long) axis=0
    return %all, %q)");
}

TEST(If, AnArmThatDoesNotRunMayHaveNonsenseSizes) {
  Check(R"(
    %enough = from_dims type=bool[] elements=[min(max(n-15,0),1)]
    %kept = map(%x, %y) fn=add
    %p = if(%enough) results=[f32[a]] {
      %tail = slice(%x) starts=[16] steps=[1] shape=[n-16]
      %both = concat(%tail, %tail) axis=0
      return %both
    } {
      return %fixed
    }
    %all = concat(%p, %kept) axis=0
    return %all)");
}

constexpr char kRotations[] = R"(
    %outer = map(%x, %y) fn=add
    %p, %q, %r, %s, %t, %u, %v, %w = loop(%true, %x, %y, %outer, %outer, %y, %x, %x, %outer)
        max_trips=count trip=i trips=trips
        results=[f32[n], f32[n], f32[n], f32[n], f32[n], f32[n], f32[n], f32[n]]
        (%p0: f32[n], %q0: f32[n], %r0: f32[n], %s0: f32[n], %t0: f32[n], %u0: f32[n],
         %v0: f32[n], %w0: f32[n]) {
      %sum = map(%u0, %p0) fn=add
      %next = map(%sum, %v0) fn=add
      return %true, %q0, %r0, %p0, %t0, %s0, %next, %next, %y
    }
    return %p, %q, %r, %s, %t, %u, %v, %w, %outer)";

TEST(Loop, SwapsRotatesAndRepeatsCarriedValues) { Check(kRotations); }

constexpr char kChangingShapes[] = R"(
    %p, %q, %r = loop(%true, %x, %fixed, %y) max_trips=count trip=i trips=trips
        results=[f32[d], f32[e], f32[f]] (%p0: f32[a], %q0: f32[b], %r0: f32[c]) {
      %joined = concat(%y, %q0, %p0) axis=0
      return %true, %q0, %joined, %joined
    }
    return %p, %q, %r)";

TEST(Loop, ConcatenatesRunTimeShapesAndSwapsThem) { Check(kChangingShapes); }

constexpr char kAppends[] = R"(
    %p, %q, %r = loop(%true, %m, %x, %y) max_trips=count trip=i trips=trips
        results=[f32[2,n*trips+n], f32[b], f32[n]] (%p0: f32[2,n*i+n], %q0: f32[a], %r0: f32[n]) {
      %p1 = concat(%p0, %m) axis=1
      %some = slice(%q0) starts=[0] steps=[1] shape=[min(a,i)]
      %q1 = concat(%q0, %some) axis=0
      %old = slice(%q0) starts=[a-n] steps=[1] shape=[n]
      %r1 = map(%r0, %old) fn=add
      return %true, %p1, %q1, %r1
    }
    return %p, %q, %r)";

TEST(Loop, AppendsOnAnyAxisAndReadsTheOldValueAfterwards) { Check(kAppends); }

TEST(Loop, StopsEarlyWithinABoundKnownUpFront) {
  Check(R"(
    %p = loop(%flag, %x) max_trips=6 trip=i trips=trips results=[f32[n*trips+n]] (%p0: f32[n*i+n]) {
      %doubled = map(%p0, %p0) fn=add
      %p1 = concat(%doubled, %y) axis=0
      %go = from_dims type=bool[] elements=[min(max(count-i-1,0),1)]
      return %go, %p1
    }
    %made = from_dims type=i64[] elements=[trips]
    return %p, %made)");
}

TEST(Loop, NestsWithIfAndReadsOuterScopes) {
  Check(R"(
    %outer = map(%x, %y) fn=add
    %p, %q = loop(%true, %x, %fixed) max_trips=count trip=i trips=trips results=[f32[n], f32[b]]
        (%p0: f32[n], %q0: f32[a]) {
      %s, %t = loop(%true, %p0, %q0) max_trips=i trip=j trips=inner_trips results=[f32[n], f32[d]]
          (%s0: f32[n], %t0: f32[c]) {
        %odd = from_dims type=bool[] elements=[i+j-2*((i+j)/2)]
        %s1, %t1 = if(%odd) results=[f32[n], f32[e]] {
          %sum = map(%s0, %outer) fn=add
          return %sum, %t0
        } {
          %longer = concat(%t0, %s0) axis=0
          return %p0, %longer
        }
        return %true, %s1, %t1
      }
      %p1 = map(%s, %p0) fn=add
      return %true, %p1, %t
    }
    return %p, %q)");
}

TEST(Loop, AnExtentBeyondItsRangeIsOverBound) {
  Check(R"(
    %p = loop(%true, %fixed) max_trips=count trip=i trips=trips results=[f32[small]]
        (%p0: f32[small]) {
      %first = slice(%p0) starts=[0] steps=[1] shape=[min(small,1)]
      %p1 = concat(%first, %p0) axis=0
      return %true, %p1
    }
    return %p)");
}

TEST(Reserve, HasTheEvaluatorsCapacityAndKeepsTheElements) {
  Check(R"(
    %once = reserve(%m) axis=1 needed=count capacity=a
    %twice = reserve(%once) axis=1 needed=n+1 capacity=b
    %kept = slice(%twice) starts=[0,0] steps=[1,1] shape=[2,n]
    %old = slice(%once) starts=[1,0] steps=[1,1] shape=[1,n]
    %capacities = from_dims type=i64[2] elements=[a,b]
    return %kept, %old, %capacities)");
}

class ForeignLoop : public testing::TestWithParam<const char*> {};

TEST_P(ForeignLoop, Rotates) { Check(kRotations, GetParam()); }
TEST_P(ForeignLoop, ChangesShapes) { Check(kChangingShapes, GetParam()); }
TEST_P(ForeignLoop, Appends) { Check(kAppends, GetParam()); }

INSTANTIATE_TEST_SUITE_P(On, ForeignLoop, testing::Values("aarch64", "armv7", "rv64gcv"));

}  // namespace
}  // namespace sylvite
