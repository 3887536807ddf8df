#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using PointwiseTest = DifferentialTest;

constexpr std::string_view kViews = R"(
  symbols m, n
  graph(%special: f32[m,n], %row: f32[1,n], %column: f32[m,1], %other: f32[n,m]) {
    %rows = broadcast(%row) shape=[m,n]
    %columns = broadcast(%column) shape=[m,n]
    %scaled = map(%special, %rows, %columns) fn=fma
    %turned = transpose(%other) order=[1,0]
    %largest = map(%turned, %special) fn=max
    %reversed = slice(%special) starts=[m-1,n-1] steps=[-1,-1] shape=[m,n]
    %alternate = slice(%special) starts=[0,0] steps=[1,2] shape=[m,(n+1)/2]
    %flat = reshape(%turned) shape=[m*n]
    %numbers = iota count=m*n
    %floats = cast(%numbers) to=f32
    %numbered = map(%flat, %floats) fn=add
    return %scaled, %largest, %reversed, %alternate, %numbered
  })";

TEST_P(PointwiseTest, ViewsOfDynamicShapes) { CheckDynamic(kViews); }

TEST_P(PointwiseTest, ViewsOfStaticShapes) {
  CheckStatic(kViews, {{"m", 3}, {"n", lanes() - 1}});
  CheckStatic(kViews, {{"m", 2}, {"n", lanes() + 1}});
  CheckStatic(kViews, {{"m", 1}, {"n", 1}});
  CheckStatic(kViews, {{"m", 2}, {"n", 0}});
}

constexpr std::string_view kCopies = R"(
  symbols m=0..4, a, b
  graph(%x: f32[m,a], %y: f32[m,b], %filler: f32[]) {
    %squares = map(%y, %y) fn=mul
    %joined = concat(%x, %squares, %x) axis=1
    %padded = pad(%x, %filler) before=[1,b] after=[0,2]
    return %joined, %padded, %x
  })";

TEST_P(PointwiseTest, ConcatAndPad) {
  CheckDynamic(kCopies);
  CheckStatic(kCopies, {{"m", 3}, {"a", lanes() + 1}, {"b", 1}});
}

TEST_P(PointwiseTest, BroadcastDecidedAtRunTime) {
  Check(R"(
    symbols m, n
    graph(%x: f32[2,n], %y: f32[2,m]) {
      %stretched = broadcast(%y) shape=[2,n]
      %sum = map(%x, %stretched) fn=add
      return %sum
    })",
        {}, {{{"n", 19}, {"m", 1}}, {{"n", 19}, {"m", 19}}, {{"n", 0}, {"m", 1}}});
}

TEST_P(PointwiseTest, GatherStaysInsideItsTable) {
  CheckDynamic(R"(
    symbols v=1..100, s, d
    graph(%table: f32[v,d], %special: i64[s,1], %special_columns: i32[d,s]) {
      %indices = broadcast(%special) shape=[s,d]
      %rows = gather(%table, %indices) axis=0
      %turned = transpose(%table) order=[1,0]
      %elements = gather(%turned, %special_columns) axis=1
      return %rows, %elements
    })");
}

TEST_P(PointwiseTest, LargeEnoughForThreads) {
  Check(R"(
    symbols n
    graph(%x: f32[n]) {
      %y = map(%x, %x, %x) fn=fma
      return %y
    })",
        {}, {{{"n", 70001}}});
}

// One kernel for each function, on values at which instruction sets are known to differ.
std::string EachFunction(std::string_view type, std::initializer_list<std::string_view> functions) {
  std::string body;
  std::string results;
  for (const std::string_view fn : functions) {
    const std::string_view operands = fn == "sqrt"  ? "%special"
                                      : fn == "fma" ? "%special, %special2, %special"
                                                    : "%special, %special2";
    body += std::format("%{0} = map({1}) fn={0}\n", fn, operands);
    results += std::format("{}%{}", results.empty() ? "" : ", ", fn);
  }
  return std::format("graph(%special: {0}[515], %special2: {0}[515]) {{\n{1} return {2}\n}}", type,
                     body, results);
}

TEST_P(PointwiseTest, FloatFunctions) {
  CheckStatic(EachFunction("f32", {"sub", "div", "min", "max", "eq", "le", "sqrt", "fma"}));
  CheckStatic(EachFunction("f64", {"min", "lt", "sqrt", "fma"}));
}

// The tail of each row must still ask whether the row's own value is NaN.
TEST_P(PointwiseTest, ANaNThatARowSharesIsKept) {
  constexpr std::string_view kGraph = R"(
    graph(%x: f32[60,n], %special: f32[60,1]) {
      %shared = broadcast(%special) shape=[60,n]
      %least = map(%x, %shared) fn=min
      %again = map(%least, %x) fn=min
      %most = map(%x, %shared) fn=max
      %folded = reduce(%most) combine=min axis=1
      %is_number = map(%shared, %shared) fn=eq
      %chosen = map(%is_number, %x, %shared) fn=select
      return %again, %folded, %chosen
    })";
  CheckDynamic(kGraph);
  CheckStatic(kGraph, {{"n", 5 * lanes() + 3}});
}

TEST_P(PointwiseTest, IntegerFunctions) {
  CheckStatic(EachFunction("i8", {"mul", "div", "shr"}));
  CheckStatic(EachFunction("u16", {"sub", "div", "shl"}));
  CheckStatic(EachFunction("i32", {"add", "div", "shl", "max"}));
  CheckStatic(EachFunction("i64", {"mul", "div", "shr"}));
  CheckStatic(EachFunction("u64", {"div", "lt", "shr"}));
  CheckStatic(EachFunction("bool", {"xor", "min", "le"}));
}

TEST_P(PointwiseTest, DivisionByAConstantZero) {
  CheckStatic(R"(
    graph(%special: f32[19], %special_int: i32[19]) {
      %zero = constant value=f32[1]{0}
      %zeros = broadcast(%zero) shape=[19]
      %int_zeros = cast(%zeros) to=i32
      %a = map(%special, %zeros) fn=div
      %b = map(%special_int, %int_zeros) fn=div
      return %a, %b
    })");
}

// Halide has instructions of its own for these.
TEST_P(PointwiseTest, WideningAndDivisionByAConstant) {
  CheckStatic(R"(
    graph(%special: u8[131], %special2: u8[131], %special_int: i32[131]) {
      %a = cast(%special) to=u16
      %b = cast(%special2) to=u16
      %product = map(%a, %b) fn=mul
      %signed_a = cast(%special) to=i32
      %signed_b = cast(%special2) to=i32
      %difference = map(%signed_a, %signed_b) fn=sub
      %seven = constant value=i32[1]{-7}
      %sevens = broadcast(%seven) shape=[131]
      %quotient = map(%special_int, %sevens) fn=div
      return %product, %difference, %quotient
    })");
}

TEST_P(PointwiseTest, Casts) {
  CheckStatic(R"(
    graph(%special: f32[259], %special_wide: f64[259], %special_long: u64[259]) {
      %a = cast(%special) to=i8
      %b = cast(%special) to=u32
      %c = cast(%special) to=i64
      %d = cast(%special) to=bool
      %e = cast(%special_wide) to=u64
      %narrow = cast(%special_wide) to=f32
      %f = cast(%narrow) to=f64
      %g = cast(%special_long) to=f32
      %short = cast(%special_long) to=i32
      %h = cast(%short) to=i64
      return %a, %b, %c, %d, %e, %f, %g, %h
    })");
}

// This is how a multiply-add is spelt for Halide. A model that asks for it must get it as written.
TEST_P(PointwiseTest, ArithmeticInF64IsNotFused) {
  CheckStatic(R"(
    graph(%a: f32[67], %b: f32[67], %c: f32[67]) {
      %wide_a = cast(%a) to=f64
      %wide_b = cast(%b) to=f64
      %fused = map(%a, %b, %c) fn=fma
      %wide_c = cast(%fused) to=f64
      %product = map(%wide_a, %wide_b) fn=mul
      %difference = map(%product, %wide_c) fn=sub
      %y = cast(%difference) to=f32
      %plain = map(%a, %b) fn=mul
      %z = map(%plain, %c) fn=add
      return %y, %z
    })");
}

// LLVM would multiply these as integers, and the product would then be rounded before it is added.
TEST_P(PointwiseTest, AProductOfWholeNumbersIsFused) {
  CheckStatic(R"(
    graph(%special: u32[515], %special2: u32[515], %c: f32[515]) {
      %mask = constant value=u32[1]{32767}
      %masks = broadcast(%mask) shape=[515]
      %low = map(%special, %masks) fn=and
      %low2 = map(%special2, %masks) fn=and
      %a = cast(%low) to=f32
      %b = cast(%low2) to=f32
      %y = map(%a, %b, %c) fn=fma
      return %y
    })");
}

TEST_P(PointwiseTest, ConstantsKeepTheirBits) {
  CheckStatic(R"(
    graph(%special: f32[67], %flag: bool[67]) {
      %zero = constant value=f32[1]{0}
      %minus_zero = constant value=f32[1]{-0}
      %third = constant value=f32[1]{0.333}
      %zeros = broadcast(%zero) shape=[67]
      %minus_zeros = broadcast(%minus_zero) shape=[67]
      %thirds = broadcast(%third) shape=[67]
      %chosen = map(%flag, %zeros, %minus_zeros) fn=select
      %nothing = map(%special, %zeros) fn=mul
      %sum = map(%special, %zeros) fn=add
      %product = map(%special, %thirds, %minus_zeros) fn=fma
      %offset = map(%thirds, %thirds, %special) fn=fma
      return %chosen, %nothing, %sum, %product, %offset
    })");
}

TEST_P(PointwiseTest, PlanesBecomePaddedPixels) {
  constexpr std::string_view kText = R"(
    symbols h, w
    graph(%x: f32[1,3,h,w], %filler: f32[]) {
      %pixels = transpose(%x) order=[0,2,3,1]
      %y = pad(%pixels, %filler) before=[0,1,2,0] after=[0,2,1,0]
      return %y
    })";
  CheckStatic(kText, {{"h", 75}, {"w", 77}});
  CheckDynamic(kText);
}

// Halide loads all that lies between the lanes too, as one vector of hundreds.
TEST_P(PointwiseTest, LongStrides) {
  CheckStatic(R"(
    graph(%x: i8[4096], %pixels: i8[110,16]) {
      %even = slice(%x) starts=[0] steps=[16] shape=[256]
      %odd = slice(%x) starts=[15] steps=[16] shape=[256]
      %y = map(%even, %odd) fn=max
      %z = slice(%x) starts=[3] steps=[16] shape=[250]
      %planes = transpose(%pixels) order=[1,0]
      return %y, %z, %planes
    })");
}

// Halide makes a remainder of the mask.
TEST_P(PointwiseTest, FieldsOfBytes) {
  CheckStatic(R"(
    graph(%x: u8[1,16], %special: u8[2,1]) {
      %bytes = broadcast(%x) shape=[2,16]
      %counts = broadcast(%special) shape=[2,16]
      %shifted = map(%bytes, %counts) fn=shr
      %mask = constant value=u8[1,1]{15}
      %masks = broadcast(%mask) shape=[2,16]
      %field = map(%shifted, %masks) fn=and
      %y = cast(%field) to=i32
      return %y
    })");
}

TEST_P(PointwiseTest, TransposesBlocksAcrossOtherAxes) {
  Check(R"(
    symbols n
    graph(%x: f32[33,3,n,21], %bytes: u8[5,2,19], %wide: f64[9,6]) {
      %y = transpose(%x) order=[3,2,1,0]
      %z = transpose(%bytes) order=[2,1,0]
      %w = transpose(%wide) order=[1,0]
      return %y, %z, %w
    })",
        {}, {{{"n", 0}}, {{"n", 3}}});
}

SYLVITE_ON_EACH_TARGET(PointwiseTest);

using ComparisonTest = DifferentialTest;

// The factor turns denormals into zeros on every target.
TEST_P(ComparisonTest, ANaNIsNeitherLessNorGreater) {
  CheckStatic(R"(
    graph(%special: f32[64], %bound: f32[1]) {
      %tiny = constant value=f32[64]{1e-10}
      %x = map(%special, %tiny) fn=mul
      %zeros = constant value=f32[64]{0}
      %bounds = broadcast(%bound) shape=[64]
      %a = map(%x, %zeros) fn=lt
      %b = map(%x, %bounds) fn=lt
      %c = map(%x, %bounds) fn=le
      %d = map(%bounds, %x) fn=lt
      %e = map(%bounds, %x) fn=max
      return %a, %b, %c, %d, %e
    })");
}

INSTANTIATE_TEST_SUITE_P(OnSmall, ComparisonTest, testing::ValuesIn(SmallTargets()),
                         TargetTestName);

}  // namespace
}  // namespace sylvite
