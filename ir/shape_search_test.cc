#include "ir/shape_search.h"

#include <gtest/gtest.h>

#include "ir/builder.h"

namespace sylvite {
namespace {

class ShapeSearch : public testing::Test {
 protected:
  Finding Compare(const Dim& a, const Dim& c) const {
    return SearchForDifference(region, {a}, {c});
  }

  Region region;
  Builder b{region};
  const Dim h = Dim::Symbol("h"), w = Dim::Symbol("w"), n = Dim::Symbol("n");
};

TEST_F(ShapeSearch, FindsALoneOrDistantCase) {
  EXPECT_EQ(Compare(Min(h, 70001), h), Finding::kMayDiffer);
  EXPECT_EQ(Compare(IsEqual(h, 123457), 0), Finding::kMayDiffer);
  EXPECT_EQ(Compare(Min(h, 1), 1), Finding::kMayDiffer);
}

TEST_F(ShapeSearch, SeesThroughUnequalForms) {
  EXPECT_EQ(Compare(FloorDiv(h, 2) + CeilDiv(h, 2), h), Finding::kNeverDiffer);
}

TEST_F(ShapeSearch, HeedsChecks) {
  EXPECT_EQ(Compare(FloorDiv(h, 32) * 32, h), Finding::kMayDiffer);
  for (const Dim& side : {h, w}) {
    b.RequireAtMost(64, side, "");
    b.RequireEqual(FloorDiv(side, 32) * 32, side, "");
  }
  b.RequireEqual(n, h + w, "");
  EXPECT_EQ(Compare(FloorDiv(n, 16) * 16, n), Finding::kNeverDiffer);
  EXPECT_EQ(Compare(h, w), Finding::kMayDiffer);
  b.RequireEqual(FloorDiv(n, 2) * 2 + 1, n, "");
  EXPECT_EQ(Compare(h, w), Finding::kNothingPasses);
}

TEST_F(ShapeSearch, MovesAlongAFixedSum) {
  b.RequireEqual(h + w + n, 12, "");
  for (int64_t each = 0; each <= 12; ++each) EXPECT_EQ(Compare(w, each), Finding::kMayDiffer);
}

TEST_F(ShapeSearch, MovesAlongAFixedProduct) {
  b.RequireEqual(h * w, 35, "");
  for (const int64_t each : {1, 5, 7, 35}) EXPECT_EQ(Compare(w, each), Finding::kMayDiffer);
}

TEST_F(ShapeSearch, FollowsASymbolThatAFormulaDefines) {
  EXPECT_EQ(Compare(b.AsSymbol(h + 1, {0, kMaxDim}), h + 1), Finding::kNeverDiffer);
}

}  // namespace
}  // namespace sylvite
