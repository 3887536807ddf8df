#include "ir/builder.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "support/error.h"

namespace sylvite {
namespace {

class BuilderTest : public testing::Test {
 protected:
  const Value* Input(Shape shape) { return region.AddParameter({DType::kF32, std::move(shape)}); }

  int64_t Checks() const {
    return std::ranges::count_if(region.nodes,
                                 [](const auto& node) { return node->template As<Check>(); });
  }

  Region region;
  Builder builder{region};
  const Dim m = Dim::Symbol("m");
  const Dim n = Dim::Symbol("n");
};

TEST_F(BuilderTest, BroadcastsWithoutChecksWhatItCanProve) {
  EXPECT_EQ(builder.BroadcastShapes({{n, 1, 3}, {4, 1}, {}}), (Shape{n, 4, 3}));
  EXPECT_EQ(Checks(), 0);
}

TEST_F(BuilderTest, NamesTheShapesThatDoNotBroadcast) {
  try {
    builder.BroadcastShapes({{2, 3}, {2, 4}});
    FAIL();
  } catch (const UserError& error) {
    EXPECT_STREQ(error.what(), "shapes [2,3] and [2,4] do not broadcast");
  }
}

TEST_F(BuilderTest, AClampedExtentMustEqualItsSymbol) {
  EXPECT_EQ(builder.BroadcastShapes({{Min(n, 512)}, {n}}), Shape{n});
  EXPECT_EQ(region.nodes.back()->As<Check>()->lhs, Min(n, 512));
}

TEST_F(BuilderTest, EitherOfTwoSymbolsMayBeTheOne) {
  const Dim both = builder.BroadcastShapes({{m}, {n}})[0];
  const Dim mismatch = region.nodes.back()->As<Check>()->lhs;
  auto at = [](const Dim& dim, int64_t m_value, int64_t n_value) {
    return Substitute(dim, [&](const Dim::Atom& s) { return s.name == "m" ? m_value : n_value; });
  };
  for (const auto& [a, b, want] :
       {std::array{1, 5, 5}, {5, 1, 5}, {5, 5, 5}, {0, 1, 0}, {1, 0, 0}}) {
    EXPECT_EQ(at(both, a, b), want);
    EXPECT_EQ(at(mismatch, a, b), 0);
  }
  EXPECT_NE(at(mismatch, 2, 5), 0);
  // Meeting an operand again neither grows the extent nor checks anew.
  EXPECT_EQ(builder.BroadcastShapes({{both}, {m}, {n}}), Shape{both});
  EXPECT_EQ(Checks(), 1);
}

TEST_F(BuilderTest, SharesEqualNodesAndCancelsViews) {
  const Value* x = Input({m, 2, 3});
  const Value* sum = builder.Apply(Fn::kAdd, {x, builder.Scalar(DType::kF32, 2)});
  EXPECT_EQ(builder.Apply(Fn::kAdd, {x, builder.Scalar(DType::kF32, 2)}), sum);
  EXPECT_EQ(builder.Emit(Transpose{{1, 2, 0}}, {builder.Emit(Transpose{{2, 0, 1}}, {x})}), x);
  EXPECT_EQ(builder.Emit(Reshape{{m, 2, 3}}, {builder.Emit(Reshape{{m, 6}}, {x})}), x);
  EXPECT_NE(builder.Emit(Transpose{{1, 0}}, {Input({1, m})})->From<Reshape>(), nullptr);
}

TEST_F(BuilderTest, ComputesOnceWhatEveryOperandRepeats) {
  const Value* repeated = builder.BroadcastTo(Input({m, 1}), {m, n});
  const Value* root = builder.Emit(Map{Fn::kSqrt}, {repeated});
  ASSERT_NE(root->From<Broadcast>(), nullptr);
  EXPECT_EQ(root->producer->inputs[0]->shape(), (Shape{m, 1}));
}

TEST_F(BuilderTest, ShapeArithmeticNeedsNoNewSymbols) {
  const Value* doubled =
      builder.Apply(Fn::kMul, {builder.DimVector({n, 3}), builder.IntScalar(DType::kI64, 2)});
  EXPECT_EQ(builder.ReadDims(doubled), (Shape{2 * n, 6}));
}

}  // namespace
}  // namespace sylvite
