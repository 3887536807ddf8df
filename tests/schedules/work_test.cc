// Each family of kernels gains from RISC-V's vectors, even at the least VLEN.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "driver/compile.h"
#include "driver/execute/device.h"
#include "ir/text.h"

namespace sylvite {
namespace {

void ExpectHalfTheWork(std::string_view family, const std::string& body) {
  const std::string text = "graph(%x: f32[1,16,16,64]) {\n" + body + "\nreturn %y\n}";
  auto work = [&](std::string_view target) {
    const CompiledModel model =
        Compile(Parse(text), {.target = FindTarget(target), .profile = true});
    EXPECT_THAT(model.steps.back().method, testing::StartsWith(family));
    return Executable(model).Time({Tensor(DType::kF32, {1, 16, 16, 64})}).work.value();
  };
  EXPECT_LE(2 * work("rv64gcv"), work("rv64gc"));
}

std::string Conv(const std::string& weights, const std::string& attributes) {
  return "%w = constant value=f32" + weights +
         "{0.3}\n%y = conv(%x, %w) strides=[1,1] dilations=[1,1] extents=[16,16] " + attributes;
}

TEST(RvvWork, Pointwise) {
  ExpectHalfTheWork("pointwise", "%square = map(%x, %x) fn=mul\n%y = map(%square, %x) fn=add");
}

TEST(RvvWork, Rows) {
  ExpectHalfTheWork("rows", R"(
    %sum = reduce(%x) combine=add axis=3
    %sums = broadcast(%sum) shape=[1,16,16,64]
    %y = map(%x, %sums) fn=div)");
}

TEST(RvvWork, Contraction) {
  ExpectHalfTheWork("contraction", Conv("[1,1,64,48]", "before=[0,0] groups=1"));
}

TEST(RvvWork, Winograd) {
  ExpectHalfTheWork("winograd", Conv("[3,3,64,64]", "before=[1,1] groups=1"));
}

TEST(RvvWork, Stencil) {
  ExpectHalfTheWork("stencil", Conv("[3,3,1,64]", "before=[1,1] groups=64"));
}

TEST(WinogradWork, OnlyUnevenTilesAreSummedDirectly) {
  const std::string text = "graph(%x: f32[1,16,16,64]) {\n" +
                           Conv("[3,3,64,64]", "before=[1,1] groups=1") + "\nreturn %y\n}";
  for (const char* target : {"aarch64", "rv64gcv"}) {
    const Executable executable(Compile(Parse(text), {.target = FindTarget(target)}));
    auto work = [&](float pixel) {
      Tensor image(DType::kF32, {1, 16, 16, 64});
      std::fill_n(image.mutable_data<float>(), image.count(), pixel);
      return executable.Time({image}).work.value();
    };
    EXPECT_LE(3 * work(1), work(NAN)) << target;
  }
}

}  // namespace
}  // namespace sylvite
