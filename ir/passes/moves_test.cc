// The passes that change the order of elementwise work and moves.

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <format>

#include "ir/passes/compute_before_moves.h"
#include "ir/passes/sample_first.h"
#include "ir/passes/testing.h"

namespace sylvite {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// `moves` make %moved, of [2,4,6], from the products %a and %b, of [2,4,3]. The work after them has
// a constant for each channel, and reads its operand twice.
std::string AfterMoves(std::string_view moves, std::string_view results = "%y") {
  return Rewritten(ComputeBeforeMoves, std::format(R"(
    graph(%x: f32[2,4,3], %w: f32[2,3,3]) {{
      %a = matmul(%x, %w)
      %square = map(%w, %w) fn=mul
      %b = matmul(%x, %square)
      {}
      %scale = constant value=f32[1,1,6]{{1, 2, 3, 4, 5, 6}}
      %scales = broadcast(%scale) shape=[2,4,6]
      %scaled = map(%moved, %scales) fn=mul
      %y = map(%scaled, %moved) fn=max
      return {}
    }})",
                                                   moves, results));
}

constexpr const char* kWorksLate = R"(fn=max : f32\[2,4,6\])";

TEST(ComputeBeforeMoves, SharesWorkOutAmongTheParts) {
  EXPECT_THAT(AfterMoves("%moved = concat(%a, %b) axis=2"), Not(ContainsRegex(kWorksLate)));
  EXPECT_THAT(AfterMoves(R"(
      %both = concat(%a, %b) axis=1
      %moved = reshape(%both) shape=[2,4,6])"),
              ContainsRegex(kWorksLate));  // The two halves of a row need different constants.
}

TEST(ComputeBeforeMoves, PassesSeveralMoves) {
  EXPECT_THAT(AfterMoves(R"(
      %both = concat(%a, %b) axis=2
      %turned = transpose(%both) order=[1,0,2]
      %moved = reshape(%turned) shape=[2,4,6])"),
              Not(ContainsRegex(kWorksLate)));
}

TEST(ComputeBeforeMoves, MovesNothingTwice) {
  EXPECT_THAT(AfterMoves("%moved = concat(%a, %b) axis=2", "%y, %moved"),
              ContainsRegex(kWorksLate));
}

std::string SampledFrame(int rows) {
  return Rewritten(SampleFirst, std::format(R"(
    graph(%frame: u8[12,5,3]) {{
      %floats = cast(%frame) to=f32
      %mean = constant value=f32[1,1,3]{{1, 2, 3}}
      %means = broadcast(%mean) shape=[12,5,3]
      %centred = map(%floats, %means) fn=sub
      %image = transpose(%centred) order=[2,0,1]
      %pick = constant value=i32[1,{0},1]{1}
      %picks = broadcast(%pick) shape=[3,{0},5]
      %y = gather(%image, %picks) axis=1
      return %y
    }})",
                                            rows, Elements(rows, 11)));
}

TEST(SampleFirst, ConvertsOnlyWhatIsTaken) {
  EXPECT_THAT(SampledFrame(3), Not(HasSubstr("f32[12,5,3]")));
  EXPECT_THAT(SampledFrame(20), HasSubstr("f32[12,5,3]"));
}

}  // namespace
}  // namespace sylvite
