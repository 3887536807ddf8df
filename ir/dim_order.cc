// Proofs of order between Dims, and the operations that fold by them.

#include <algorithm>

#include "ir/dim.h"
#include "ir/dim_internal.h"

namespace sylvite {
namespace {

using Atom = Dim::Atom;

// A polynomial written as slope * atom + rest.
struct Linear {
  const Atom* atom;
  Dim slope, rest;
};

Linear Isolate(const Dim& dim, const Atom& atom) {
  std::vector<Dim::Term> slope, rest;
  for (Dim::Term term : dim.terms()) {
    auto found = std::ranges::find_if(
        term.factors, [&](const Factor& factor) { return Compare(*factor, atom) == 0; });
    if (found == term.factors.end()) {
      rest.push_back(std::move(term));
    } else {
      term.factors.erase(found);
      slope.push_back(std::move(term));
    }
  }
  return {&atom, DimFactory::Sum(0, std::move(slope)),
          DimFactory::Sum(dim.offset(), std::move(rest))};
}

// slope * value + rest * scale, unless a coefficient might wrap or a product is too long.
std::optional<Dim> Plug(const Linear& linear, const Dim& value, int64_t scale = 1) {
  std::optional<Dim> sum = CheckedSum(linear.rest, scale, value, linear.slope.offset());
  for (const Dim::Term& term : linear.slope.terms()) {
    const auto product = ProductWithin(Shape{value, DimFactory::Sum(0, {{1, term.factors}})});
    if (!sum || !product) return std::nullopt;
    sum = CheckedSum(*sum, 1, *product, term.coefficient);
  }
  return sum;
}

// Searches for a proof that a polynomial is not negative, by removing one atom at a time.
class Prover {
 public:
  bool NotNegative(const std::optional<Dim>& goal) {
    if (!goal) return false;
    Interval range = goal->range();
    if (range.min >= 0 || range.max < 0) return range.min >= 0;
    if (--steps_left_ < 0 || goal->terms().size() > kMostTerms) return false;

    std::vector<const Atom*> symbols, others;
    for (const Dim::Term& term : goal->terms()) {
      for (const Factor& factor : term.factors) {
        auto& atoms = factor->kind == Atom::kSymbol ? symbols : others;
        auto same = [&](const Atom* atom) { return Compare(*atom, *factor) == 0; };
        if (std::ranges::none_of(atoms, same)) atoms.push_back(factor.get());
      }
    }
    std::vector<Linear> lossy;
    for (const Atom* atom : others) {
      Linear linear = Isolate(*goal, *atom);
      Interval slope = linear.slope.range();
      // These take the worse of their two operands, so splitting loses nothing.
      if ((atom->kind == Atom::kMin && slope.min >= 0) ||
          (atom->kind == Atom::kMax && slope.max <= 0)) {
        return NotNegative(Plug(linear, atom->lhs)) && NotNegative(Plug(linear, atom->rhs));
      }
      lossy.push_back(std::move(linear));
    }
    for (const Linear& linear : lossy) {
      if (linear.atom->kind == Atom::kFloorDiv ? ByDivision(linear) : ByExtremum(linear)) {
        return true;
      }
    }
    // Ranges are exact for a sum of distinct symbols.
    if (goal->terms().front().factors.size() == 1) return false;
    return std::ranges::any_of(symbols,
                               [&](const Atom* atom) { return ByEnd(Isolate(*goal, *atom)); });
  }

 private:
  bool ByExtremum(const Linear& linear) {
    const Atom& atom = *linear.atom;
    Interval slope = linear.slope.range();
    bool either_is_enough = slope.min >= 0 || slope.max <= 0;
    bool first = NotNegative(Plug(linear, atom.lhs));
    return first == either_is_enough ? first : NotNegative(Plug(linear, atom.rhs));
  }

  // x - k + 1 <= k * (x / k) <= x, and an integer is not negative if k times it is above -k.
  bool ByDivision(const Linear& linear) {
    int64_t k = linear.atom->rhs.constant().value_or(0);
    Interval slope = linear.slope.range();
    if (k <= 0 || (slope.min < 0 && slope.max > 0)) return false;
    std::optional<Dim> worst = CheckedSum(linear.atom->lhs, 1, slope.min >= 0 ? k - 1 : 0, -1);
    if (worst) worst = Plug(linear, *worst, k);
    return worst && NotNegative(CheckedSum(*worst, 1, k - 1, 1));
  }

  // Where the slope keeps its sign, one end of the atom's range is the worst case.
  bool ByEnd(const Linear& linear) {
    Interval range = linear.atom->range;
    if (range.min != INT64_MIN && NotNegative(linear.slope)) {
      return NotNegative(Plug(linear, range.min));
    }
    return range.max != INT64_MAX && NotNegative(CheckedSum(linear.slope, -1, 0, 0)) &&
           NotNegative(Plug(linear, range.max));
  }

  // These bound the time of a proof. Extents that models compute need a handful of steps.
  static constexpr size_t kMostTerms = 32;
  int steps_left_ = 48;
};

bool ProvablyLess(const Dim& a, const Dim& b) {
  if (a.range().max < b.range().min) return true;
  std::optional<Dim> gap = CheckedSum(b, 1, a, -1);
  return gap && Prover().NotNegative(CheckedSum(*gap, 1, 1, -1));
}

void Flatten(Atom::Kind kind, const Dim& dim, std::vector<Dim>& operands) {
  const Atom* atom = LoneAtom(dim);
  if (atom == nullptr || atom->kind != kind) return operands.push_back(dim);
  Flatten(kind, atom->lhs, operands);
  Flatten(kind, atom->rhs, operands);
}

// Nested minima, or maxima, are kept as one sorted chain in which no operand provably beats
// another.
Dim Extremum(Atom::Kind kind, const Dim& a, const Dim& b) {
  auto beats = [&](const Dim& x, const Dim& y) {
    return kind == Atom::kMin ? ProvablyAtMost(x, y) : ProvablyAtMost(y, x);
  };
  std::vector<Dim> kept, added;
  Flatten(kind, a, kept);
  Flatten(kind, b, added);
  bool changed = false;
  for (const Dim& operand : added) {
    if (std::ranges::find(kept, operand) != kept.end() ||
        std::ranges::any_of(kept, [&](const Dim& other) { return beats(other, operand); })) {
      continue;
    }
    std::erase_if(kept, [&](const Dim& other) { return beats(operand, other); });
    kept.push_back(operand);
    changed = true;
  }
  if (!changed) return a;

  std::ranges::sort(kept, DimOrder());
  auto pick = [&](int64_t x, int64_t y) {
    return kind == Atom::kMin ? std::min(x, y) : std::max(x, y);
  };
  Dim chain = kept.front();
  for (size_t i = 1; i < kept.size(); ++i) {
    Interval x = chain.range();
    Interval y = kept[i].range();
    Interval range = {pick(x.min, y.min), pick(x.max, y.max)};
    bool is_magnitude = kind == Atom::kMax && range.min < 0 && chain == -kept[i];
    if (is_magnitude) range.min = 0;
    chain = DimFactory::FromAtom({kind, range, "", chain, kept[i]});
  }
  return chain;
}

Dim IsPositive(const Dim& dim) { return Min(Max(dim, 0), 1); }

}  // namespace

bool ProvablyAtMost(const Dim& a, const Dim& b) {
  if (a.range().max <= b.range().min || a == b) return true;
  return Prover().NotNegative(CheckedSum(b, 1, a, -1));
}

bool ProvablyDifferent(const Dim& a, const Dim& b) {
  return ProvablyLess(a, b) || ProvablyLess(b, a);
}

Dim Min(const Dim& a, const Dim& b) { return Extremum(Atom::kMin, a, b); }

Dim Max(const Dim& a, const Dim& b) { return Extremum(Atom::kMax, a, b); }

Dim IsLess(const Dim& a, const Dim& b) {
  if (ProvablyLess(a, b)) return 1;
  return ProvablyAtMost(b, a) ? 0 : IsPositive(b - a);
}

Dim IsEqual(const Dim& a, const Dim& b) {
  return ProvablyDifferent(a, b) ? 0 : 1 - IsPositive(Max(a - b, b - a));
}

Dim Choose(const Dim& condition, const Dim& if_true, const Dim& if_false) {
  return if_false + condition * (if_true - if_false);
}

}  // namespace sylvite
