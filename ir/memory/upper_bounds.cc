#include "ir/memory/upper_bounds.h"

#include <algorithm>
#include <cmath>
#include "ir/typical_extents.h"

namespace sylvite {
namespace {

// A range that reaches this far comes from the limit on all extents, and bounds nothing.
constexpr int64_t kNoRealBound = kMaxDim / 2;

Dim ToDimExpression(const Dim::Atom& atom) {
  if (atom.kind == Dim::Atom::kSymbol) return Dim::Symbol(atom.name, atom.range);
  if (atom.kind == Dim::Atom::kFloorDiv) return FloorDiv(atom.lhs, atom.rhs);
  return atom.kind == Dim::Atom::kMin ? Min(atom.lhs, atom.rhs) : Max(atom.lhs, atom.rhs);
}

std::optional<Dim> TopOf(Interval range) {
  return range.max < kNoRealBound ? std::optional<Dim>(range.max) : std::nullopt;
}

std::optional<Dim> Tighter(const std::optional<Dim>& a, const std::optional<Dim>& b) {
  if (a && b) return Min(*a, *b);
  return a ? a : b;
}

// Nothing if the product is typically above `limit`, which also keeps it from overflowing.
std::optional<Dim> ProductUpTo(const std::vector<Dim>& factors, double limit) {
  double typical = 1;
  for (const Dim& factor : factors) {
    if (factor == 0) return 0;
    typical *= std::max(1.0, std::abs(static_cast<double>(TypicalValue(factor))));
  }
  return typical <= limit ? ProductWithin(factors) : std::nullopt;
}

}  // namespace

bool KnownUpfront(const Graph& graph, const Dim& dim) {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  return std::ranges::all_of(symbols, [&](const Dim& symbol) {
    return std::ranges::any_of(graph.inputs, [&](const Port& port) {
      return port.shape && std::ranges::find(*port.shape, symbol) != port.shape->end();
    });
  });
}

UpperBounds UpperBounds::ForInnerRegion() const {
  UpperBounds inner = *this;
  inner.always_runs_ = false;
  return inner;
}

bool UpperBounds::IsNew(const Dim& extent) const {
  return extent.symbol() != nullptr && !symbols_.contains(extent.symbol()->name) &&
         !KnownUpfront(*graph_, extent);
}

void UpperBounds::Define(const Dim& symbol, const std::optional<Dim>& bound) {
  if (symbol.symbol() == nullptr) return;
  // Bounds are built from bounds, and may double in length at each.
  const bool is_short = bound && bound->length() <= kLongestSize;
  symbols_[symbol.symbol()->name] = Tighter(is_short ? bound : std::nullopt, TopOf(symbol.range()));
}

std::optional<Dim> UpperBounds::Of(const Dim& dim) const {
  if (KnownUpfront(*graph_, dim)) return dim;
  Dim sum = dim.offset();
  for (const Dim::Term& term : dim.terms()) {
    const std::optional<Dim> bound = OfTerm(term);
    if (!bound) return std::nullopt;
    sum = sum + *bound;
  }
  return sum;
}

std::optional<Dim> UpperBounds::OfTerm(const Dim::Term& term) const {
  Dim exact = term.coefficient;
  for (const auto& atom : term.factors) exact = exact * ToDimExpression(*atom);
  if (KnownUpfront(*graph_, exact)) return exact;

  std::vector<Dim> extremes = {term.coefficient};
  for (const auto& atom : term.factors) {
    // With a factor of either sign, a product is not monotonic.
    if (atom->range.min < 0 && (term.factors.size() > 1 || term.coefficient < 0)) {
      return TopOf(exact.range());
    }
    std::optional<Dim> extreme = ToDimExpression(*atom);
    if (!KnownUpfront(*graph_, *extreme)) {
      extreme = term.coefficient > 0 ? OfAtom(*atom) : Dim(atom->range.min);
    }
    if (!extreme) return std::nullopt;
    extremes.push_back(*extreme);
  }
  return ProductUpTo(extremes, 0x1p40);
}

std::optional<Dim> UpperBounds::OfAtom(const Dim::Atom& atom) const {
  if (atom.kind == Dim::Atom::kSymbol) return symbols_.at(atom.name);
  const std::optional<Dim> lhs = Of(atom.lhs);
  if (atom.kind == Dim::Atom::kFloorDiv) {
    const Interval divisor = atom.rhs.range();
    if (!lhs) return std::nullopt;
    if (divisor.min < 0) return TopOf(atom.range);
    const bool is_known = KnownUpfront(*graph_, atom.rhs);
    return FloorDiv(Max(*lhs, 0), is_known ? atom.rhs : Max(divisor.min, 1));
  }
  const std::optional<Dim> rhs = Of(atom.rhs);
  if (atom.kind == Dim::Atom::kMax) return lhs && rhs ? Max(*lhs, *rhs) : std::optional<Dim>();
  const std::optional<Dim> bound = Tighter(lhs, rhs);
  return bound && bound->constant() ? TopOf(bound->range()) : bound;
}

std::optional<Dim> UpperBounds::RoomFor(const std::vector<Dim>& factors) const {
  const Dim exact = Product(factors);
  // In a region that does not run, the sizes may be nonsense.
  if (KnownUpfront(*graph_, exact)) return always_runs_ ? exact : Max(exact, 0);
  std::vector<Dim> bounds;
  for (const Dim& factor : factors) {
    const std::optional<Dim> bound = Of(factor);
    if (!bound) return std::nullopt;
    bounds.push_back(Max(*bound, 0));
  }
  return ProductUpTo(bounds, static_cast<double>(most_spare_bytes_));
}

}  // namespace sylvite
