#include "runtime/helpers/soft_float.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace sylvite::soft {
namespace {

template <typename Float>
class SoftFloat : public testing::Test {
 protected:
  using F = FormatOf<Float>;

  // Few set bits make ties, and few exponents make cancellations and reach both ends of the range.
  Float Any() {
    const uint64_t top = F::kInfinity / F::kHidden;
    const uint64_t fields[] = {
        0, 1, top / 2, top / 2 + 1, top / 2 - F::kFractionBits, top - 1, top, random_() % top};
    const uint64_t fractions[] = {0, ~uint64_t{0}, random_(), random_() & random_() & random_(),
                                  random_() % 4};
    return std::bit_cast<Float>(static_cast<F::Bits>((random_() % 2) * F::kSign |
                                                     fields[random_() % 8] * F::kHidden |
                                                     fractions[random_() % 5] % F::kHidden));
  }

  template <typename T>
  static bool Same(T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
  }

  std::mt19937_64 random_{1};
};

using Floats = testing::Types<float, double>;
TYPED_TEST_SUITE(SoftFloat, Floats);

TYPED_TEST(SoftFloat, GivesTheBitsOfAUnit) {
  for (int i = 0; i < 400000; ++i) {
    const TypeParam a = this->Any(), b = this->Any(), c = i % 4 == 0 ? -a * b : this->Any();
    const auto whole = static_cast<int64_t>(this->random_()) >> (i % 64);
    const bool agrees[] = {
        this->Same(Add(a, b), a + b),
        this->Same(Add(a, b, /*subtracts=*/true), a - b),
        this->Same(Multiply(a, b), a * b),
        this->Same(Divide(a, b), a / b),
        this->Same(MultiplyAdd(a, b, c), std::fma(a, b, c)),
        this->Same(SquareRoot(a), std::sqrt(a)),
        this->Same(Convert<float>(a), static_cast<float>(a)),
        this->Same(Convert<double>(a), static_cast<double>(a)),
        this->Same(FromInteger<TypeParam>(whole), static_cast<TypeParam>(whole)),
        this->Same(FromInteger<TypeParam>(static_cast<uint64_t>(whole)),
                   static_cast<TypeParam>(static_cast<uint64_t>(whole))),
        Compare(a, b, 2) == (a < b    ? -1
                             : a == b ? 0
                             : a > b  ? 1
                                      : 2),
        a == b || this->Same(Extreme(a, b, 1), std::isnan(a) ? b
                                               : b > a       ? b
                                                             : a),
        !(std::abs(a) < 0x1p63) || ToInteger(a) == static_cast<uint64_t>(static_cast<int64_t>(a))};
    for (const bool& each : agrees)
      ASSERT_TRUE(each) << "check " << &each - agrees << std::hexfloat << " of " << a << ", " << b
                        << ", " << c;
  }
}

}  // namespace
}  // namespace sylvite::soft
