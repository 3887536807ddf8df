#include "ir/math.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <functional>
#include <random>

#include "ir/evaluate.h"
#include "ir/math/elementary.h"

namespace sylvite {
namespace {

using Unary = const Value* (*)(Builder&, const Value*);
using Build = std::function<const Value*(Builder&, const Values&)>;
using Real = long double;

constexpr DType kWideFloats[] = {DType::kF32, DType::kF64};
constexpr DType kNarrowFloats[] = {DType::kF16, DType::kBF16};
constexpr DType kStorageTypes[] = {
    DType::kF16,        DType::kBF16,   DType::kF8E4M3FN, DType::kF8E4M3FNUZ, DType::kF8E5M2,
    DType::kF8E5M2FNUZ, DType::kU4,     DType::kI4,       DType::kF4E2M1,     DType::kF6E2M3,
    DType::kF6E3M2,     DType::kF8E8M0, DType::kU2,       DType::kI2};

Graph MakeGraph(const Build& build, const std::vector<Tensor>& inputs) {
  Graph graph;
  Builder builder(graph.body);
  Values parameters;
  for (const Tensor& input : inputs) parameters.push_back(graph.body.AddParameter(input.type()));
  graph.body.results = {build(builder, parameters)};
  RemoveDeadNodes(graph.body);
  return graph;
}

Tensor Compute(const Build& build, const std::vector<Tensor>& inputs) {
  return Evaluate(MakeGraph(build, inputs), inputs)[0];
}

Build OfFirst(Unary function) {
  return [=](Builder& b, const Values& in) { return function(b, in[0]); };
}

Tensor Converted(const Tensor& x, DType to) {
  return Compute([&](Builder& b, const Values& in) { return Convert(b, in[0], to); }, {x});
}

Tensor Vector(DType dtype, const std::vector<double>& values) {
  return Tensor::FromDoubles(dtype, {std::ssize(values)}, values);
}

std::vector<double> Doubles(const Tensor& tensor) {
  std::vector<double> values;
  for (int64_t i = 0; i < tensor.count(); ++i) values.push_back(tensor.DoubleAt(i));
  return values;
}

std::vector<double> SpecialValues() {
  std::vector<double> values;
  for (double x : {0.0, 5e-324, 1e-45, 0x1p-126, 0.3, 0.5, 1.0, 1.5, 2.0, 2.5, 3.0, 0x1p23 - 0.5,
                   0x1p23 + 1, 0x1p52 - 0.5, 0x1p52 + 1, 3.4e38, 1.7e308, HUGE_VAL, std::nan("")}) {
    values.insert(values.end(), {x, -x});
  }
  return values;
}

// Special values, random bits, and values of each scale at which the functions change.
Tensor Samples(DType dtype) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> unit(-1, 1);
  std::vector<double> values = SpecialValues();
  // The f32 and the f64 that are nearest to a quarter turn, and where sinh is about to overflow.
  values.insert(values.end(), {16367173 * 0x1p72, 6381956970095103 * 0x1p797, 89.41, 710.47});
  for (int i = 0; i < 10000; ++i) {
    values.push_back(i * (M_PI / 2));
    values.push_back(dtype == DType::kF64 ? std::bit_cast<double>(random())
                                          : std::bit_cast<float>(static_cast<uint32_t>(random())));
    for (double scale : {0.02, 0.3, 1.0, 2.0, 7.0, 25.0, 110.0, 760.0}) {
      values.push_back(scale * unit(random));
    }
    values.push_back(1 + std::ldexp(unit(random), -i % 30));
  }
  return Vector(dtype, values);
}

Tensor EveryBitPattern(DType dtype) {
  const int size = ByteSize(dtype);
  Tensor tensor(dtype, {1 << (8 * size)});
  for (int64_t i = 0; i < tensor.count(); ++i)
    std::memcpy(&tensor.mutable_bytes()[i * size], &i, size);
  return tensor;
}

// Infinite if a NaN, an infinity or a sign is wrong.
double Ulps(DType dtype, double found, Real exact) {
  bool wide = dtype == DType::kF64;
  Real rounded = wide ? static_cast<double>(exact) : static_cast<float>(exact);
  if (std::isnan(exact) || std::isnan(found)) {
    return std::isnan(exact) == std::isnan(found) ? 0 : HUGE_VAL;
  }
  if (std::signbit(found) != std::signbit(exact)) return HUGE_VAL;
  if (std::isinf(rounded) || exact == 0) return found == rounded ? 0 : HUGE_VAL;
  int last_place = std::max(std::ilogb(exact), wide ? -1022 : -126) - (wide ? 52 : 23);
  return static_cast<double>(std::ldexp(std::abs(found - exact), -last_place));
}

void ExpectWithin(double limit, Unary function, Real (*exact)(Real)) {
  for (DType dtype : kWideFloats) {
    Tensor x = Samples(dtype);
    Tensor y = Compute(OfFirst(function), {x});
    for (int64_t i = 0; i < x.count(); ++i) {
      ASSERT_LE(Ulps(dtype, y.DoubleAt(i), exact(x.DoubleAt(i))), limit)
          << ToString(dtype) << " at " << x.DoubleAt(i) << " gives " << y.DoubleAt(i);
    }
  }
}

TEST(Math, Exp) { ExpectWithin(4, Exp, expl); }
TEST(Math, Log) { ExpectWithin(4, Log, logl); }
TEST(Math, Tanh) { ExpectWithin(4, Tanh, tanhl); }
TEST(Math, Erf) { ExpectWithin(4, Erf, erfl); }
TEST(Math, Sigmoid) {
  ExpectWithin(4, Sigmoid, [](Real x) { return 1 / (1 + expl(-x)); });
}
TEST(Math, Sin) { ExpectWithin(4, Sin, sinl); }
TEST(Math, Cos) { ExpectWithin(4, Cos, cosl); }
TEST(Math, Tan) { ExpectWithin(4, Tan, tanl); }
TEST(Math, Asin) { ExpectWithin(4, Asin, asinl); }
TEST(Math, Acos) { ExpectWithin(4, Acos, acosl); }
TEST(Math, Atan) { ExpectWithin(4, Atan, atanl); }
TEST(Math, Sinh) { ExpectWithin(4, Sinh, sinhl); }
TEST(Math, Cosh) { ExpectWithin(4, Cosh, coshl); }
TEST(Math, Asinh) { ExpectWithin(4, Asinh, asinhl); }
TEST(Math, Acosh) { ExpectWithin(4, Acosh, acoshl); }
TEST(Math, Atanh) { ExpectWithin(4, Atanh, atanhl); }
TEST(Math, Softplus) {
  ExpectWithin(4, Softplus, [](Real x) { return x > 800 ? x : log1pl(expl(x)); });
}
TEST(Math, Expm1) { ExpectWithin(4, Expm1, expm1l); }
TEST(Math, Log1p) { ExpectWithin(4, Log1p, log1pl); }
TEST(Math, ExpMinusOneBelowZero) {
  ExpectWithin(4, ExpMinusOneBelowZero, [](Real x) { return x >= 0 ? 0 : expm1l(x); });
}
TEST(Math, Floor) { ExpectWithin(0, Floor, floorl); }
TEST(Math, Ceil) { ExpectWithin(0, Ceil, ceill); }
TEST(Math, Round) { ExpectWithin(0, Round, rintl); }
TEST(Math, Abs) { ExpectWithin(0, Abs, fabsl); }
TEST(Math, Neg) {
  ExpectWithin(0, Neg, [](Real x) { return -x; });
}

TEST(Math, LimitsAreExact) {
  for (DType dtype : kWideFloats) {
    Tensor x = Vector(dtype, {-HUGE_VAL, 0, HUGE_VAL});
    EXPECT_EQ(Doubles(Compute(OfFirst(Exp), {x})), (std::vector<double>{0, 1, HUGE_VAL}));
    EXPECT_EQ(Doubles(Compute(OfFirst(Sigmoid), {x})), (std::vector<double>{0, 0.5, 1}));
    EXPECT_EQ(Doubles(Compute(OfFirst(Tanh), {x})), (std::vector<double>{-1, 0, 1}));
    EXPECT_EQ(Doubles(Compute(OfFirst(Erf), {x})), (std::vector<double>{-1, 0, 1}));
  }
}

// Position buckets divide such logarithms and truncate the quotient.
TEST(Math, LogOfAPowerOfTwoIsCorrectlyRounded) {
  std::vector<double> powers, logs;
  for (int n = -149; n < 128; ++n) {
    powers.push_back(std::ldexp(1, n));
    logs.push_back(static_cast<double>(logl(powers.back())));
  }
  for (DType dtype : kWideFloats) {
    EXPECT_TRUE(Compute(OfFirst(Log), {Vector(dtype, powers)}) == Vector(dtype, logs));
  }
}

TEST(Math, HotFunctionsStayShort) {
  auto operations = [](Unary function) {
    int count = 0;
    ForEachNode(MakeGraph(OfFirst(function), {Tensor(DType::kF32, {9})}).body,
                [&](const Node& node) { count += node.As<Map>() || node.As<Cast>(); });
    return count;
  };
  EXPECT_LE(operations(Exp), 16);
  EXPECT_LE(operations(Erf), 24);
}

void ExpectPowers(const Tensor& x, const Tensor& y, const Tensor& found) {
  for (int64_t i = 0; i < x.count(); ++i) {
    double exponent = y.DoubleAt(i % y.count());
    ASSERT_LE(Ulps(x.dtype(), found.DoubleAt(i), powl(x.DoubleAt(i), exponent)), 4)
        << ToString(x.dtype()) << " " << x.DoubleAt(i) << " ^ " << exponent;
  }
}

TEST(Math, Pow) {
  std::mt19937_64 random(2);
  std::uniform_real_distribution<double> unit(-1, 1);
  for (DType dtype : kWideFloats) {
    std::vector<double> bases, exponents;
    for (double base : SpecialValues()) {
      for (double exponent : SpecialValues()) {
        bases.push_back(base);
        exponents.push_back(exponent);
      }
    }
    // These results spread over the whole range.
    std::vector<double> samples = Doubles(Samples(dtype));
    for (size_t i = 0; i < samples.size(); i += 3) {
      double exponent = unit(random) * (dtype == DType::kF64 ? 760 : 110) / log(fabs(samples[i]));
      bases.push_back(samples[i]);
      exponents.push_back(samples[i] < 0 ? std::round(exponent) : exponent);
    }
    Tensor x = Vector(dtype, bases);
    Tensor y = Vector(dtype, exponents);
    auto power = [](Builder& b, const Values& in) { return Pow(b, in[0], in[1]); };
    ExpectPowers(x, y, Compute(power, {x, y}));
  }
}

TEST(Math, PowOfAConstantExponent) {
  for (DType dtype : kWideFloats) {
    for (double exponent : {0.5, 1.0, 2.0, 3.0, -1.5}) {
      Tensor x = Samples(dtype).Strided({3000}, {1}, 0);
      Tensor y = Tensor::FromDoubles(dtype, {1, 1}, {exponent});
      auto power = [&](Builder& b, const Values& in) { return Pow(b, in[0], b.Literal(y)); };
      Tensor found = Compute(power, {x});
      EXPECT_EQ(found.extents(), (Ints{1, 3000}));
      ExpectPowers(x, y, found);
    }
  }
}

TEST(Math, IntegersAndBools) {
  Tensor x = Vector(DType::kI8, {-128, -3, 0, 5});
  EXPECT_EQ(Doubles(Compute(OfFirst(Neg), {x})), (std::vector<double>{-128, 3, 0, -5}));
  EXPECT_EQ(Doubles(Compute(OfFirst(Abs), {x})), (std::vector<double>{-128, 3, 0, 5}));
  EXPECT_EQ(Doubles(Compute(OfFirst(Not), {x})), (std::vector<double>{127, 2, -1, -6}));
  EXPECT_TRUE(Compute(OfFirst(Abs), {Vector(DType::kU8, {200})}) == Vector(DType::kU8, {200}));
  EXPECT_TRUE(Compute(OfFirst(Not), {Vector(DType::kBool, {0, 1})}) ==
              Vector(DType::kBool, {1, 0}));
}

TEST(Math, EveryFloatTypeIsTaken) {
  for (DType dtype : {DType::kF16, DType::kBF16, DType::kF32, DType::kF64}) {
    Tensor x = Vector(dtype, {-1.5, HUGE_VAL, -NAN});
    EXPECT_EQ(Doubles(Compute(OfFirst(IsNaN), {x})), (std::vector<double>{0, 0, 1}));
    EXPECT_TRUE(SameBits(Compute(OfFirst(Floor), {x}), Vector(dtype, {-2, HUGE_VAL, NAN})));
    EXPECT_TRUE(SameBits(Compute(OfFirst(Neg), {x}), Vector(dtype, {1.5, -HUGE_VAL, NAN})));
  }
}

TEST(Convert, WidensEveryValue) {
  for (DType from : kStorageTypes) {
    Tensor x = EveryBitPattern(from);
    for (int to = 0; to <= static_cast<int>(DType::kF64); ++to) {
      auto dtype = static_cast<DType>(to);
      // An integer wraps where a float saturates.
      const Tensor want = IsFloat(from) ? Vector(dtype, Doubles(x))
                                        : Converted(Vector(DType::kI64, Doubles(x)), dtype);
      EXPECT_TRUE(SameBits(Converted(x, dtype), want)) << ToString(from) << ToString(dtype);
    }
  }
}

TEST(Convert, RoundsFloatsOnceAtEveryTie) {
  for (DType to : kStorageTypes) {
    std::vector<double> grid = Doubles(EveryBitPattern(to));
    for (DType from : kWideFloats) {
      std::vector<double> values = SpecialValues();
      double nudge = from == DType::kF64 ? 0x1p-51 : 0x1p-23;
      for (size_t i = 1; i < grid.size(); ++i) {
        double tie = grid[i] + (grid[i] - grid[i - 1]) / 2;
        for (double near : {tie, (grid[i] + grid[i - 1]) / 2}) {
          values.insert(values.end(), {near, near * (1 + nudge), near * (1 - nudge)});
        }
      }
      Tensor x = Vector(from, values);
      EXPECT_TRUE(SameBits(Converted(x, to), Vector(to, Doubles(x)))) << ToString(to);
    }
  }
}

TEST(Convert, RoundsIntegersOnce) {
  Ints values = {INT64_MIN, INT64_MAX, 65519, 65520};
  for (int shift = 0; shift < 55; ++shift) {
    for (int64_t tie : {257, 259, -257, -259}) {
      for (int nudge : {-1, 0, 1}) values.push_back(tie * (int64_t{1} << shift) + nudge);
    }
  }
  for (DType to : kStorageTypes) {
    for (int from = 0; from < static_cast<int>(DType::kU64); ++from) {
      Tensor x = Tensor::FromInts(static_cast<DType>(from), {std::ssize(values)}, values);
      Ints held;
      for (int64_t i = 0; i < x.count(); ++i) held.push_back(x.IntAt(i));
      EXPECT_TRUE(Converted(x, to) == Tensor::FromInts(to, x.extents(), held)) << from;
    }
  }
  Tensor above_tie = Tensor::FromInts(DType::kU64, {1}, {INT64_MIN + (int64_t{1} << 55) + 1});
  EXPECT_EQ(Converted(above_tie, DType::kBF16).DoubleAt(0), 0x1p63 + 0x1p56);
}

TEST(Convert, FoldsOnLargeWeights) {
  for (DType from : kNarrowFloats) {
    Region region;
    Builder b(region);
    EXPECT_NE(Convert(b, b.Literal(EveryBitPattern(from)), DType::kF32)->From<Constant>(), nullptr);
  }
}

}  // namespace
}  // namespace sylvite
