// Dim as a ring of polynomials. Coefficients wrap, as the code that computes a Dim does.

#include "ir/dim.h"

#include <algorithm>
#include <iterator>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ir/dim_internal.h"
#include "support/error.h"
#include "support/quote.h"

namespace sylvite {
namespace {

using Atom = Dim::Atom;
using Term = Dim::Term;
using Factors = std::vector<Factor>;
using Wide = __int128;

int64_t Wrap(Wide value) { return static_cast<int64_t>(value); }

int64_t Saturate(Wide value) {
  return static_cast<int64_t>(std::clamp<Wide>(value, INT64_MIN, INT64_MAX));
}

Interval AddRanges(Interval a, Interval b) {
  return {a.min == INT64_MIN || b.min == INT64_MIN ? INT64_MIN : Saturate(Wide{a.min} + b.min),
          a.max == INT64_MAX || b.max == INT64_MAX ? INT64_MAX : Saturate(Wide{a.max} + b.max)};
}

Interval MultiplyRanges(Interval a, Interval b) {
  // A missing bound times -1 has to saturate too.
  auto widen = [](int64_t end) { return end == INT64_MAX ? Wide{end} + 1 : Wide{end}; };
  auto [low, high] = std::minmax({Wide{a.min} * b.min, a.min * widen(b.max), widen(a.max) * b.min,
                                  widen(a.max) * widen(b.max)});
  return {Saturate(low), Saturate(high)};
}

bool FactorLess(const Factor& a, const Factor& b) { return Compare(*a, *b) < 0; }

// Higher degrees come first. Multiplication keeps this order, which ExactDiv relies on.
std::strong_ordering CompareMonomials(const Factors& a, const Factors& b) {
  if (a.size() != b.size()) return b.size() <=> a.size();
  for (size_t i = 0; i < a.size(); ++i) {
    if (auto order = Compare(*a[i], *b[i]); order != 0) return order;
  }
  return std::strong_ordering::equal;
}

std::strong_ordering CompareForms(const Dim& a, const Dim& b) {
  if (a.terms().size() != b.terms().size()) return b.terms().size() <=> a.terms().size();
  if (a.offset() != b.offset()) return a.offset() <=> b.offset();
  for (size_t i = 0; i < a.terms().size(); ++i) {
    const Term& x = a.terms()[i];
    const Term& y = b.terms()[i];
    if (x.coefficient != y.coefficient) return x.coefficient <=> y.coefficient;
    if (auto order = CompareMonomials(x.factors, y.factors); order != 0) return order;
  }
  return std::strong_ordering::equal;
}

// Before like terms are merged.
Wide ProductLength(const Dim& a, const Dim& b) {
  auto copies = [](const Dim& dim) { return std::ssize(dim.terms()) + (dim.offset() != 0); };
  return Wide{a.length()} * copies(b) + Wide{b.length()} * copies(a);
}

Term LeadingTerm(const Dim& dim) {
  return dim.terms().empty() ? Term{dim.offset(), {}} : dim.terms().front();
}

// Atoms are shared, so a tree walk could take exponential time. Both walks see each atom once.
class Substituter {
 public:
  explicit Substituter(const Substitution& replacement) : replacement_(replacement) {}

  Dim Rewrite(const Dim& dim) {
    std::vector<Term> terms;
    for (const Term& term : dim.terms()) {
      Dim product = term.coefficient;
      for (const Factor& factor : term.factors) product = product * RewriteFactor(factor);
      terms.push_back({product.offset(), {}});
      terms.insert(terms.end(), product.terms().begin(), product.terms().end());
    }
    return DimFactory::Sum(dim.offset(), std::move(terms));
  }

 private:
  Dim RewriteFactor(const Factor& factor) {
    if (factor->kind == Atom::kSymbol) {
      std::optional<Dim> value = replacement_(*factor);
      return value ? *std::move(value) : DimFactory::Sum(0, {{1, {factor}}});
    }
    if (auto found = done_.find(factor.get()); found != done_.end()) return found->second;
    Dim lhs = Rewrite(factor->lhs);
    Dim rhs = Rewrite(factor->rhs);
    Dim result = factor->kind == Atom::kFloorDiv ? FloorDiv(lhs, rhs)
                 : factor->kind == Atom::kMin    ? Min(lhs, rhs)
                                                 : Max(lhs, rhs);
    return done_[factor.get()] = result;
  }

  const Substitution& replacement_;
  std::unordered_map<const Atom*, Dim> done_;
};

void CollectOnce(const Dim& dim, std::vector<Dim>& symbols, std::unordered_set<const Atom*>& seen) {
  for (const Term& term : dim.terms()) {
    for (const Factor& factor : term.factors) {
      if (factor->kind == Atom::kSymbol) {
        Dim symbol = DimFactory::Sum(0, {{1, {factor}}});
        if (std::ranges::find(symbols, symbol) == symbols.end()) symbols.push_back(symbol);
      } else if (seen.insert(factor.get()).second) {
        CollectOnce(factor->lhs, symbols, seen);
        CollectOnce(factor->rhs, symbols, seen);
      }
    }
  }
}

std::string DivisionOperand(const Dim& dim) {
  const Atom* atom = LoneAtom(dim);
  bool bare = atom != nullptr ? atom->kind != Atom::kFloorDiv : dim.constant().value_or(-1) >= 0;
  return bare ? ToString(dim) : "(" + ToString(dim) + ")";
}

std::string AtomText(const Atom& atom) {
  if (atom.kind == Atom::kSymbol) return QuoteUnlessIdentifier(atom.name);
  if (atom.kind == Atom::kFloorDiv) {
    return DivisionOperand(atom.lhs) + "/" + DivisionOperand(atom.rhs);
  }
  return (atom.kind == Atom::kMin ? "min(" : "max(") + ToString(atom.lhs) + "," +
         ToString(atom.rhs) + ")";
}

std::string TermText(const Term& term) {
  std::string text = term.coefficient == -1 ? "-" : "";
  if (term.coefficient != 1 && term.coefficient != -1) {
    text = std::to_string(term.coefficient) + "*";
  }
  bool alone = term.coefficient == 1 && term.factors.size() == 1;
  for (const Factor& factor : term.factors) {
    bool bare = alone || factor->kind != Atom::kFloorDiv;
    text += bare ? AtomText(*factor) + "*" : "(" + AtomText(*factor) + ")*";
  }
  text.pop_back();
  return text;
}

}  // namespace

Dim DimFactory::Sum(int64_t offset, std::vector<Term> terms) {
  std::ranges::sort(terms, [](const Term& a, const Term& b) {
    return CompareMonomials(a.factors, b.factors) < 0;
  });
  Dim sum = offset;
  for (Term& term : terms) {
    if (term.factors.empty()) {
      sum.offset_ = Wrap(Wide{sum.offset_} + term.coefficient);
    } else if (!sum.terms_.empty() &&
               CompareMonomials(sum.terms_.back().factors, term.factors) == 0) {
      sum.terms_.back().coefficient = Wrap(Wide{sum.terms_.back().coefficient} + term.coefficient);
    } else {
      sum.terms_.push_back(std::move(term));
    }
  }
  std::erase_if(sum.terms_, [](const Term& term) { return term.coefficient == 0; });
  return sum;
}

Dim DimFactory::FromAtom(Atom atom) {
  if (atom.range.min == atom.range.max) return atom.range.min;
  if (atom.kind != Atom::kSymbol)
    atom.length = Saturate(Wide{atom.lhs.length()} + atom.rhs.length());
  return Sum(0, {{1, {std::make_shared<const Atom>(std::move(atom))}}});
}

std::strong_ordering Compare(const Atom& a, const Atom& b) {
  if (&a == &b) return std::strong_ordering::equal;
  if (a.kind != b.kind) return a.kind <=> b.kind;
  if (a.kind == Atom::kSymbol) return a.name <=> b.name;
  auto order = CompareForms(a.rhs, b.rhs);
  return order != 0 ? order : CompareForms(a.lhs, b.lhs);
}

const Atom* LoneAtom(const Dim& dim) {
  if (dim.offset() != 0 || dim.terms().size() != 1) return nullptr;
  const Term& term = dim.terms().front();
  return term.coefficient == 1 && term.factors.size() == 1 ? term.factors.front().get() : nullptr;
}

std::optional<Dim> CheckedSum(const Dim& a, int64_t scale_a, const Dim& b, int64_t scale_b) {
  auto largest = [](const Dim& dim, int64_t scale) {
    auto magnitude = [&](int64_t x) { return std::max(Wide{x} * scale, -Wide{x} * scale); };
    Wide most = magnitude(dim.offset());
    for (const Term& term : dim.terms()) most = std::max(most, magnitude(term.coefficient));
    return most;
  };
  if (largest(a, scale_a) > INT64_MAX - largest(b, scale_b)) return std::nullopt;
  return a * scale_a + b * scale_b;
}

Dim Dim::Symbol(std::string name, Interval range) {
  Ensure(range.min <= range.max, "a symbol's range is empty");
  return DimFactory::FromAtom({Atom::kSymbol, range, std::move(name), 0, 0});
}

std::optional<int64_t> Dim::constant() const {
  return terms_.empty() ? std::optional(offset_) : std::nullopt;
}

const Atom* Dim::symbol() const {
  const Atom* atom = LoneAtom(*this);
  return atom != nullptr && atom->kind == Atom::kSymbol ? atom : nullptr;
}

Interval Dim::range() const {
  Interval sum = {offset_, offset_};
  for (const Term& term : terms_) {
    Interval product = {term.coefficient, term.coefficient};
    for (const Factor& factor : term.factors) product = MultiplyRanges(product, factor->range);
    sum = AddRanges(sum, product);
  }
  return sum;
}

int64_t Dim::length() const {
  Wide length = 0;
  for (const Term& term : terms_) {
    for (const Factor& factor : term.factors) length += factor->length;
  }
  return Saturate(length);
}

bool operator==(const Dim& a, const Dim& b) { return CompareForms(a, b) == 0; }

bool DimOrder::operator()(const Dim& a, const Dim& b) const { return CompareForms(a, b) < 0; }

Dim operator+(const Dim& a, const Dim& b) {
  std::vector<Term> terms = a.terms_;
  terms.insert(terms.end(), b.terms_.begin(), b.terms_.end());
  return DimFactory::Sum(Wrap(Wide{a.offset_} + b.offset_), std::move(terms));
}

Dim operator*(const Dim& a, const Dim& b) {
  if (!a.constant() && !b.constant() && ProductLength(a, b) > kLongestProduct) throw LongFormula();
  std::vector<Term> terms;
  auto add_scaled = [&](const Dim& dim, int64_t scale) {
    if (scale == 0) return;
    for (const Term& x : dim.terms_)
      terms.push_back({Wrap(Wide{x.coefficient} * scale), x.factors});
  };
  add_scaled(a, b.offset_);
  add_scaled(b, a.offset_);
  for (const Term& x : a.terms_) {
    for (const Term& y : b.terms_) {
      terms.push_back({Wrap(Wide{x.coefficient} * y.coefficient), {}});
      std::ranges::merge(x.factors, y.factors, std::back_inserter(terms.back().factors),
                         FactorLess);
    }
  }
  return DimFactory::Sum(Wrap(Wide{a.offset_} * b.offset_), std::move(terms));
}

Dim operator-(const Dim& a) { return a * -1; }

Dim operator-(const Dim& a, const Dim& b) { return a + -b; }

Dim Product(std::span<const Dim> factors) {
  Dim product = 1;
  for (const Dim& factor : factors) product = product * factor;
  return product;
}

std::optional<Dim> ProductWithin(std::span<const Dim> factors, int64_t length) {
  Dim product = 1;
  for (const Dim& factor : factors) {
    if (factor.length() > length || ProductLength(product, factor) > length) return std::nullopt;
    product = product * factor;
  }
  return product;
}

std::optional<Dim> ExactDiv(const Dim& a, const Dim& b) {
  // A power over a sum leaves exponentially many terms before it shows a remainder.
  constexpr size_t kMostExtraTerms = 64;
  if (b == 0) return std::nullopt;
  const Term divisor = LeadingTerm(b);
  Dim quotient;
  for (Dim rest = a; rest != 0;) {
    const Term lead = LeadingTerm(rest);
    if (quotient.terms().size() > a.terms().size() + kMostExtraTerms ||
        Wide{lead.coefficient} % divisor.coefficient != 0 ||
        !std::ranges::includes(lead.factors, divisor.factors, FactorLess)) {
      return std::nullopt;
    }
    Term term = {Wrap(Wide{lead.coefficient} / divisor.coefficient), {}};
    std::ranges::set_difference(lead.factors, divisor.factors, std::back_inserter(term.factors),
                                FactorLess);
    Dim step = DimFactory::Sum(0, {term});
    quotient = quotient + step;
    rest = rest - step * b;
  }
  return quotient;
}

Dim Substitute(const Dim& dim, const Substitution& replacement) {
  return dim.constant() ? dim : Substituter(replacement).Rewrite(dim);
}

void CollectSymbols(const Dim& dim, std::vector<Dim>& symbols) {
  std::unordered_set<const Atom*> seen;
  CollectOnce(dim, symbols, seen);
}

std::string ToString(const Dim& dim) {
  std::string text;
  auto append = [&](const std::string& part) {
    if (!text.empty() && part[0] != '-') text += '+';
    text += part;
  };
  for (const Term& term : dim.terms()) append(TermText(term));
  if (dim.offset() != 0 || text.empty()) append(std::to_string(dim.offset()));
  return text;
}

std::string ToString(const Shape& shape) {
  std::string text = "[";
  for (size_t i = 0; i < shape.size(); ++i) text += (i > 0 ? "," : "") + ToString(shape[i]);
  return text + "]";
}

}  // namespace sylvite
