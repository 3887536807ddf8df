// Argument reduction after Payne and Hanek, in floats and without branches. A large angle is a
// multiple of a large power of two, so the leading bits of 2/pi add only whole turns to its product
// with them. What is left of 2/pi, to a few words, gives the rest.

#include "ir/math/quarter_turns.h"

#include <cmath>
#include <numbers>
#include <vector>

#include "ir/math.h"

namespace sylvite {
namespace {

constexpr double kHalfPi = std::numbers::pi / 2;
// Adding this rounds an f64 to an integer, which the low bits of the sum then hold.
constexpr double kShifter = 0x1.8p52;

// From the binary point on.
constexpr uint64_t kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

// Word `index`, of 53 bits, of (2^scale * 2/pi) mod 4.
double WordOfTwoOverPi(int scale, int index) {
  double word = 0;
  for (int weight = 1 - 53 * index; weight > 1 - 53 * (index + 1); --weight) {
    const int bit = scale - weight - 1;
    if (bit >= 0 && (kTwoOverPi[bit / 64] >> (63 - bit % 64) & 1) != 0) {
      word += std::ldexp(1, weight);
    }
  }
  return word;
}

// No f32 comes within 2^-30 of a quarter turn, and this is good to 2^-57.
QuarterTurns SplitF32(Formula angle) {
  constexpr int kBand = 24;  // Exponents that share their words. It keeps the product under 2^49.
  const Formula wide = angle.To(DType::kF64);
  auto word = [&](int index) {
    auto from = [&](int exponent) {
      return wide.Number(std::ldexp(WordOfTwoOverPi(exponent - 23, index), 23 - exponent));
    };
    Formula chosen = from(kBand);
    for (int exponent = 2 * kBand; exponent < 128; exponent += kBand) {
      chosen = Select(wide < std::ldexp(1, exponent), chosen, from(exponent));
    }
    return chosen;
  };
  const Formula shifted = Fma(wide, word(0), kShifter);
  const Formula rest = Fma(wide, word(1), Fma(wide, word(0), kShifter - shifted));
  return {shifted.Bits().To(DType::kI32), (rest * kHalfPi).To(DType::kF32)};
}

// Gives the rounded sum, and sets `error` to what that leaves out.
Formula ExactSum(Formula a, Formula b, Formula& error) {
  const Formula sum = a + b;
  const Formula part = sum - a;
  error = (a - (sum - part)) + (b - part);
  return sum;
}

// No f64 comes within 2^-62 of a quarter turn, and this is good to about 2^-120.
QuarterTurns SplitF64(Formula angle) {
  constexpr int kBandBits = 5;
  constexpr int kBands = 31;
  constexpr int kFirstWhole = 1023 + 52;  // The biased exponent from which the last place is 1.
  Builder& b = angle.builder();
  const Formula band = Apply(Fn::kMax, {(angle.Bits() >> 52) - kFirstWhole, 0}) >> kBandBits;
  const Formula x = angle * ((1023 - (band << kBandBits)) << 52).As(DType::kF64);
  const Value* bands = b.Emit(Reshape{{angle.value()->type.count()}}, {band.value()});
  auto word = [&](int index) {
    std::vector<double> words;
    for (int i = 0; i < kBands; ++i) words.push_back(WordOfTwoOverPi(i << kBandBits, index));
    const Value* table = b.Literal(Tensor::FromDoubles(DType::kF64, {kBands}, words));
    return Formula(b, b.Emit(Reshape{angle.value()->shape()}, {b.Emit(Gather{0}, {table, bands})}));
  };
  auto product = [&](int index) { return x * word(index); };
  auto product_error = [&](int index) { return Fma(x, word(index), -product(index)); };

  // The terms that may hold whole quarter turns.
  const Formula leading = Fma(Formula(b, Round(b, (product(0) * 0.25).value())), -4, product(0));
  Formula inner_error = x, outer_error = x;
  const Formula sum =
      ExactSum(leading, ExactSum(product_error(0), product(1), inner_error), outer_error);
  const Formula shifted = sum + kShifter;

  // Those that are under 2^-17, and may cancel what is left.
  Formula high = sum + (kShifter - shifted);
  Formula low = Fma(x, word(3), product_error(2));
  for (const Formula& term : {outer_error, inner_error, product_error(1), product(2)}) {
    Formula error = x;
    high = ExactSum(high, term, error);
    low = low + error;
  }
  const Formula rest = Fma(high, kHalfPi, Fma(high, 2 * QuarterPiRest(x), low * kHalfPi));
  return {shifted.Bits(), Select(angle < 0.78, angle, rest)};
}

}  // namespace

QuarterTurns SplitAngle(Formula angle) {
  return angle.is_f64() ? SplitF64(angle) : SplitF32(angle);
}

}  // namespace sylvite
