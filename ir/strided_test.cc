#include "ir/strided.h"

#include <gtest/gtest.h>

namespace sylvite {
namespace {

const Dim kB = Dim::Symbol("b");
const Dim kS = Dim::Symbol("s");

TEST(Strided, SplitsHeadsOfADynamicShape) {
  Strided view = ApplyView(Dense({kB, kS, 384}), Reshape{{kB, kS, 12, 32}}).value();
  view = ApplyView(view, Transpose{{0, 2, 3, 1}}).value();
  EXPECT_EQ(view.strides, (Shape{384 * kS, 32, 1, 384}));
}

TEST(Strided, MergesOnlyAxesThatLieWithinEachOther) {
  const Strided channels_first = ApplyView(Dense({kB, 5, 7, 3}), Transpose{{0, 3, 1, 2}}).value();
  EXPECT_EQ(ApplyView(channels_first, Reshape{{kB, 3, 1, 35}})->strides, (Shape{105, 1, 0, 3}));
  EXPECT_FALSE(ApplyView(channels_first, Reshape{{kB, 105}}));
}

TEST(Strided, SlicesBackwards) {
  const Strided view = ApplyView(Dense({4, kS}), Slice{{3, 1}, {-2, 1}, {2, 1}}).value();
  EXPECT_EQ(view.offset, 3 * kS + 1);
  EXPECT_EQ(view.strides, (Shape{-2 * kS, 0}));
}

TEST(Strided, AnExtentThatMayBeOneMayStandStill) {
  const Dim stride = ApplyView(Dense({kB, 4}), Broadcast{{kS, 4}})->strides[0];
  EXPECT_EQ(Substitute(stride, [](const Dim::Atom&) { return 1; }), 0);
  EXPECT_EQ(Substitute(stride, [](const Dim::Atom&) { return 6; }), 4);
}

}  // namespace
}  // namespace sylvite
