#include <format>

#include "tests/schedules/differential.h"

namespace sylvite {
namespace {

using HalvesTest = DifferentialTest;

TEST_P(HalvesTest, EveryCodeWidensAndItsNeighbourhoodRounds) {
  // Each f16 is scaled to lie on, beside or half way between others, and then beyond their range.
  CheckStatic(R"(
    graph(%special: f32[1,512], %bits: u32[1,512]) {
      %count = iota count=65536
      %codes = cast(%count) to=u16
      %first = slice(%bits) starts=[0,0] steps=[1,1] shape=[1,1]
      %narrow = cast(%first) to=u16
      %one = reshape(%narrow) shape=[1]
      %mask = broadcast(%one) shape=[65536]
      %shuffled = map(%codes, %mask) fn=xor
      %halves = bitcast(%shuffled) to=f16
      %wide = cast(%halves) to=f32
      %brains = bitcast(%shuffled) to=bf16
      %wide_brains = cast(%brains) to=f32
      %row = reshape(%wide) shape=[1,65536]
      %rows = broadcast(%row) shape=[4,65536]
      %some = constant value=f32[4,1]{1.00048828125, 0.5, 1.5, 1.0003}
      %factors = broadcast(%some) shape=[4,65536]
      %scaled = map(%rows, %factors) fn=mul
      %rounded = cast(%scaled) to=f16
      %rare = cast(%special) to=f16
      %any = bitcast(%bits) to=f32
      %any_rounded = cast(%any) to=f16
      return %wide, %wide_brains, %rounded, %rare, %any_rounded
    })");
}

TEST_P(HalvesTest, AnF64RoundsTwice) {
  // The first rounding lands on a tie, which a single rounding would have passed.
  CheckStatic(R"(
    graph(%x: f64[37]) {
      %one = constant value=f64[1]{1.000488281251}
      %floor = broadcast(%one) shape=[37]
      %most = map(%x, %floor) fn=max
      %single = cast(%most) to=f32
      %y = cast(%single) to=f16
      return %y
    })");
}

TEST_P(HalvesTest, ArithmeticBetweenConversions) {
  CheckDynamic(R"(
    symbols n
    graph(%special: f16[n], %other: f16[n]) {
      %a = cast(%special) to=f32
      %b = cast(%other) to=f32
      %sum = map(%a, %b) fn=add
      %half = cast(%sum) to=f16
      %c = cast(%half) to=f32
      %fused = map(%c, %a, %b) fn=fma
      %most = map(%fused, %a) fn=max
      %y = cast(%most) to=f16
      return %y
    })");
}

TEST_P(HalvesTest, WeightsAreWidenedInRegistersOrOnceForManyRows) {
  for (const char* type : {"f16", "bf16"}) {
    Check(std::format(R"(
      symbols m
      graph(%x: f32[m,130], %weights: {}[130,384]) {{
        %wide = cast(%weights) to=f32
        %y = matmul(%x, %wide)
        return %y
      }})",
                      type),
          {}, {{{"m", 1}}, {{"m", 2}}, {{"m", 13}}});
  }
}

TEST_P(HalvesTest, ADepthwiseLayerReadsHalves) {
  CheckStatic(R"(
    graph(%x: f16[1,5,6,19], %w: f16[3,3,1,19]) {
      %a = cast(%x) to=f32
      %b = cast(%w) to=f32
      %y = conv(%a, %b) strides=[1,1] dilations=[1,1] before=[1,1] extents=[5,6] groups=19
      return %y
    })");
}

TEST_P(HalvesTest, AGatherReadsTheProductsPanels) {
  Check(R"(
    symbols n
    graph(%ids: i64[n,1], %weights: f16[45,100]) {
      %table = transpose(%weights) order=[1,0]
      %places = broadcast(%ids) shape=[n,45]
      %rows = gather(%table, %places) axis=0
      %x = cast(%rows) to=f32
      %wide = cast(%weights) to=f32
      %y = matmul(%x, %wide)
      return %y
    })",
        {}, {{{"n", 1}}, {{"n", 30}}});
}

SYLVITE_ON_EACH_TARGET(HalvesTest);

}  // namespace

}  // namespace sylvite
