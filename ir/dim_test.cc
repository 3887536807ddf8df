#include "ir/dim.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <random>

#include "ir/text.h"

namespace sylvite {

void PrintTo(const Dim& dim, std::ostream* out) { *out << ToString(dim); }

namespace {

class DimTest : public testing::Test {
 protected:
  const Dim b = Dim::Symbol("b");
  const Dim s = Dim::Symbol("s");
  const Dim p = Dim::Symbol("p", {1, 64});
};

TEST_F(DimTest, EqualPolynomialsHaveOneForm) {
  EXPECT_EQ((b + s) * (b - s), b * b - s * s);
  EXPECT_EQ((b + 1 - b).constant(), 1);
  EXPECT_EQ(Dim::Symbol("one", {1, 1}), 1);
  EXPECT_EQ(Choose(IsLess(b, s), p, p), p);
  EXPECT_EQ(IsEqual(b, s), IsEqual(s, b));
  EXPECT_EQ((2 * b).symbol(), nullptr);
}

TEST_F(DimTest, Prints) {
  EXPECT_EQ(ToString(1 + 2 * s * b - s), "2*b*s-s+1");
  EXPECT_EQ(ToString(Shape{2, 3 * CeilDiv(s, 2), Min(512, s)}), "[2,3*((s+1)/2),min(s,512)]");
  EXPECT_EQ(ToString(Dim::Symbol("past + 1")), "\"past + 1\"");
}

TEST_F(DimTest, ProvesOrder) {
  EXPECT_TRUE(ProvablyAtMost(2 * b * s, 6 * b * s));
  EXPECT_TRUE(ProvablyAtMost(b * p, b * p * p));
  EXPECT_TRUE(ProvablyAtMost(b * p * p, 64 * b * p));
  EXPECT_TRUE(ProvablyAtMost(b * Min(s, 512), b * s));
  EXPECT_TRUE(ProvablyAtMost(b, Max(b, s)));
  EXPECT_TRUE(ProvablyAtMost(s, RoundUp(s, 16)));
  EXPECT_TRUE(ProvablyAtMost(RoundUp(s, 16), s + 15));
  EXPECT_TRUE(ProvablyAtMost(CeilDiv(s, 4), CeilDiv(s, 2)));
  EXPECT_FALSE(ProvablyAtMost(b * s * s, b * s));
  EXPECT_FALSE(ProvablyAtMost(b, b * s));
  EXPECT_TRUE(ProvablyDifferent(Min(s, 512), s + 1));
  EXPECT_FALSE(ProvablyDifferent(Min(s, 512), s));
}

TEST_F(DimTest, MinAndMaxStaySmall) {
  EXPECT_EQ(Min(Min(s, 512), s), Min(512, s));
  EXPECT_EQ(Min(Min(s, 512), 100), Min(s, 100));
  EXPECT_EQ(Max(Min(s, b), s), s);
  EXPECT_EQ(Max(Max(b, s), Max(p, b)), Max(s, Max(b, p)));
  Dim most;
  for (int i = 0; i < 500; ++i) most = Max(most, i % 2 == 0 ? (i % 7) * b * s : (i % 5) * p);
  EXPECT_EQ(most, Max(6 * b * s, 4 * p));
}

TEST_F(DimTest, DivisionsStaySmall) {
  EXPECT_EQ(RoundUp(1536 * b * s, 64), 1536 * b * s);
  EXPECT_EQ(FloorDiv(8 * b + 6 * s + 5, 4), 2 * b + FloorDiv(3 * s, 2) + 1);
  EXPECT_EQ(FloorDiv(p, 65), 0);
  Dim extent = s;
  for (int i = 0; i < 5; ++i) extent = FloorDiv(extent + 2 - 3, 2) + 1;
  EXPECT_EQ(extent, CeilDiv(s, 32));
}

TEST_F(DimTest, OnlyExactDivCancelsWhatMayBeZero) {
  EXPECT_EQ(FloorDiv(b * p, p), b);
  EXPECT_NE(FloorDiv(b * s, s), b);
  EXPECT_EQ(ExactDiv(b * s, s), b);
  EXPECT_EQ(ExactDiv(6 * (b + 1) * (s - p), 2 * b + 2), 3 * (s - p));
  EXPECT_EQ(ExactDiv(b * s + 1, s), std::nullopt);
  EXPECT_EQ(ExactDiv(b, 0), std::nullopt);
}

TEST_F(DimTest, LengthCountsTheSymbolsOfTheText) {
  EXPECT_EQ(Dim(7).length(), 0);
  EXPECT_EQ((2 * b * s + FloorDiv(s, 2) + Min(b, s * s) * p).length(), 7);
}

TEST_F(DimTest, ProductsHaveALimit) {
  Shape sums;
  for (int i = 0; i < 40; ++i) sums.push_back(Dim::Symbol(std::to_string(i)) + 1);
  EXPECT_THROW(Product(sums), LongFormula);
  EXPECT_THROW(Product(Shape(kLongestProduct + 1, s)), LongFormula);
  EXPECT_EQ(ProductWithin(sums), std::nullopt);
  EXPECT_EQ(ProductWithin(Shape{b + 1, s + 1}, 4), b * s + b + s + 1);
  EXPECT_EQ(ProductWithin(Shape{b + 1, s + 1}, 3), std::nullopt);
  EXPECT_EQ(ProductWithin(Shape{0, b * s}, 1), std::nullopt);
}

TEST_F(DimTest, ExactDivGivesUpOnAGrowingQuotient) {
  Dim sum = b;
  for (int i = 0; i < 12; ++i) sum = sum + Dim::Symbol("x" + std::to_string(i));
  const Dim power = Product(Shape(30, b));
  EXPECT_EQ(ExactDiv(power, sum), std::nullopt);
  EXPECT_EQ(ExactDiv(power - 1, b - 1).value() * (b - 1), power - 1);
}

// Slices use the ends of int64_t to mean "to the end".
TEST_F(DimTest, TakesExtremeConstants) {
  EXPECT_EQ(Min(s, INT64_MAX), s);
  EXPECT_EQ(Max(s, INT64_MIN), s);
  EXPECT_EQ(Max(s + INT64_MIN, -1), -1);
  EXPECT_EQ(IsLess(INT64_MIN, s), 1);
  EXPECT_EQ(IsEqual(INT64_MAX, INT64_MIN), 0);
  EXPECT_EQ(CeilDiv(p, INT64_MAX), 1);
  EXPECT_EQ(CeilDiv(INT64_MAX, 2), int64_t{1} << 62);
  EXPECT_EQ(FloorDiv(INT64_MIN, -1), INT64_MIN);
  EXPECT_EQ((b * s * s).range(), (Interval{0, INT64_MAX}));
  EXPECT_EQ((5 - b * s * s).range(), (Interval{INT64_MIN, 5}));
}

// A random Dim, beside its values at some points as plain arithmetic gives them.
class RandomDims {
 public:
  static constexpr int kPoints = 24;
  static constexpr std::array<Interval, 3> kRanges = {{{0, 9}, {1, 6}, {-4, 5}}};
  struct Sample {
    Dim dim;
    std::array<int64_t, kPoints> values;
  };

  RandomDims() {
    for (int i = 0; i < 3; ++i) {
      symbols_[i].dim = Dim::Symbol(std::string(1, 'x' + i), kRanges[i]);
      for (int64_t& value : symbols_[i].values) value = Between(kRanges[i].min, kRanges[i].max);
    }
  }

  Sample Next(int depth) {
    if (depth == 0 || Between(0, 5) == 0) {
      if (Between(0, 2) > 0) return symbols_[Between(0, 2)];
      Sample constant = {Between(-3, 8)};
      constant.values.fill(constant.dim.offset());
      return constant;
    }
    Sample a = Next(depth - 1);
    Sample b = Next(depth - 1);
    int64_t op = Between(0, 8);
    Sample result = {Combine(op, a.dim, b.dim)};
    for (int i = 0; i < kPoints; ++i) {
      int64_t x = a.values[i], y = b.values[i];
      double ratio = y == 0 ? 0 : static_cast<double>(x) / static_cast<double>(y);
      result.values[i] = std::array<int64_t, 9>{x + y,
                                                x - y,
                                                x * y,
                                                std::llround(std::floor(ratio)),
                                                std::llround(std::ceil(ratio)),
                                                std::min(x, y),
                                                std::max(x, y),
                                                x < y,
                                                x == y}[op];
    }
    return result;
  }

  Dim At(const Dim& dim, int point) const {
    return Substitute(dim, [&](const Dim::Atom& atom) {
      return std::optional<Dim>(symbols_[atom.name[0] - 'x'].values[point]);
    });
  }

 private:
  static Dim Combine(int64_t op, const Dim& a, const Dim& b) {
    if (op < 3) return op == 0 ? a + b : op == 1 ? a - b : a * b;
    return std::array{FloorDiv, CeilDiv, Min, Max, IsLess, IsEqual}[op - 3](a, b);
  }

  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(random_() % (high - low + 1));
  }

  std::mt19937 random_{1};
  std::array<Sample, 3> symbols_;
};

TEST(DimProperty, ValuesAndRangesAreRight) {
  RandomDims dims;
  for (int trial = 0; trial < 4000; ++trial) {
    auto [dim, values] = dims.Next(1 + trial % 4);
    for (int i = 0; i < RandomDims::kPoints; ++i) {
      ASSERT_EQ(dims.At(dim, i), values[i]) << ToString(dim);
      ASSERT_EQ(std::clamp(values[i], dim.range().min, dim.range().max), values[i])
          << ToString(dim);
    }
  }
}

TEST(DimProperty, ProofsAreSound) {
  RandomDims dims;
  int proofs = 0;
  for (int trial = 0; trial < 6000; ++trial) {
    auto a = dims.Next(1 + trial % 3);
    auto b = dims.Next(2);
    bool at_most = ProvablyAtMost(a.dim, b.dim);
    bool different = ProvablyDifferent(a.dim, b.dim);
    proofs += at_most && a.dim.range().max > b.dim.range().min;
    for (int i = 0; i < RandomDims::kPoints; ++i) {
      ASSERT_TRUE((!at_most || a.values[i] <= b.values[i]) &&
                  (!different || a.values[i] != b.values[i]))
          << ToString(Shape{a.dim, b.dim});
    }
    if (b.dim != 0) ASSERT_EQ(ExactDiv(a.dim * b.dim, b.dim), a.dim);
  }
  EXPECT_GT(proofs, 100) << "few proofs went beyond ranges";
}

TEST(DimProperty, TextGivesTheSameForm) {
  RandomDims dims;
  for (int trial = 0; trial < 3000; ++trial) {
    Dim dim = dims.Next(1 + trial % 4).dim;
    Graph graph;
    graph.body.Append(Check{dim, Check::Relation::kEqual, INT64_MIN}, {});
    ASSERT_TRUE(Parse(Print(graph)).body.nodes[0]->op == graph.body.nodes[0]->op) << ToString(dim);
  }
}

}  // namespace
}  // namespace sylvite
