// Rounding division of Dims.

#include <algorithm>
#include <numeric>

#include "ir/dim.h"
#include "ir/dim_internal.h"

namespace sylvite {
namespace {

int64_t Negate(int64_t x) { return static_cast<int64_t>(-static_cast<uint64_t>(x)); }

int64_t FloorOf(int64_t a, int64_t b) {
  if (b == 0) return 0;
  if (b == -1) return Negate(a);
  return a / b - (a % b != 0 && (a < 0) != (b < 0));
}

Interval QuotientRange(Interval a, Interval b) {
  if (b.min < 0) {
    if (a.min == INT64_MIN || a.max == INT64_MAX) return {INT64_MIN, INT64_MAX};
    int64_t most = std::max(-a.min, a.max);
    return {-most, most};
  }
  int64_t least_divisor = std::max<int64_t>(b.min, 1);
  Interval range = {std::min(FloorOf(a.min, least_divisor), FloorOf(a.min, b.max)),
                    std::max(FloorOf(a.max, least_divisor), FloorOf(a.max, b.max))};
  if (a.min == INT64_MIN) range.min = INT64_MIN;
  if (a.max == INT64_MAX) range.max = INT64_MAX;
  if (b.min == 0) range = {std::min<int64_t>(range.min, 0), std::max<int64_t>(range.max, 0)};
  return range;
}

Dim Quotient(const Dim& a, const Dim& b) {
  return DimFactory::FromAtom(
      {Dim::Atom::kFloorDiv, QuotientRange(a.range(), b.range()), "", a, b});
}

Dim DivideByPositive(const Dim& a, int64_t divisor) {
  std::vector<Dim::Term> whole, rest;
  int64_t common = divisor;
  for (const Dim::Term& term : a.terms()) {
    if (term.coefficient % divisor == 0) {
      whole.push_back({term.coefficient / divisor, term.factors});
    } else {
      rest.push_back(term);
      common = std::gcd(common, term.coefficient % divisor);
    }
  }
  // With a huge divisor, a remainder that is not negative could make the numerator overflow.
  int64_t remainder = a.offset() % divisor;
  int64_t quotient = a.offset() / divisor;
  if (remainder < 0 && (divisor <= kMaxDim || rest.empty())) {
    remainder += divisor;
    --quotient;
  }
  Dim outside = DimFactory::Sum(quotient, whole);
  if (rest.empty()) return outside;

  for (Dim::Term& term : rest) term.coefficient /= common;
  Dim numerator = DimFactory::Sum(0, rest);
  remainder = FloorOf(remainder, common);
  divisor /= common;

  // (x / m + r) / d is (x + m * r) / (m * d).
  const Dim::Atom* inner = LoneAtom(numerator);
  if (inner != nullptr && inner->kind == Dim::Atom::kFloorDiv) {
    int64_t m = inner->rhs.constant().value_or(0);
    if (m > 0 && m <= kMaxDim / divisor) {
      return outside + DivideByPositive(inner->lhs + m * remainder, m * divisor);
    }
  }
  return outside + Quotient(numerator + remainder, divisor);
}

}  // namespace

Dim FloorDiv(const Dim& a, const Dim& b) {
  if (a == 0 || b == 0) return 0;
  if (std::optional<int64_t> divisor = b.constant()) {
    if (a.constant()) return FloorOf(a.offset(), *divisor);
    if (*divisor > 0) return DivideByPositive(a, *divisor);
    std::optional<Dim> negated = CheckedSum(a, -1, 0, 0);
    return negated && *divisor != INT64_MIN ? DivideByPositive(*negated, -*divisor)
                                            : Quotient(a, b);
  }
  if (ProvablyDifferent(b, 0)) {
    if (std::optional<Dim> exact = ExactDiv(a, b)) return *exact;
  }
  return Quotient(a, b);
}

Dim CeilDiv(const Dim& a, const Dim& b) {
  if (a == 0 || b == 0) return 0;
  if (a.constant() && b.constant()) {
    bool inexact = b != -1 && a.offset() % b.offset() != 0;
    return FloorOf(a.offset(), b.offset()) + inexact;
  }
  if (std::optional<Dim> exact = ExactDiv(a, b); exact && ProvablyDifferent(b, 0)) return *exact;
  // The usual form is the one that other extents will have, but its sum must not overflow.
  bool usual = b.range().min >= 0 && b.range().max <= kMaxDim && a.offset() < INT64_MAX / 2;
  return usual ? FloorDiv(a + b - 1, b) : -FloorDiv(-a, b);
}

Dim RoundUp(const Dim& a, int64_t multiple) { return CeilDiv(a, multiple) * multiple; }

}  // namespace sylvite
