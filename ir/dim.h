#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace sylvite {

// The largest extent of an axis, and the most elements that a tensor in memory can have.
inline constexpr int64_t kMaxDim = INT32_MAX;

// Both ends are included. INT64_MIN and INT64_MAX stand for "no bound".
struct Interval {
  int64_t min;
  int64_t max;
  bool operator==(const Interval&) const = default;
};

// An integer expression over symbols with ranges: an extent, a stride, an offset or an element of
// a shape tensor. It is kept as a canonical polynomial whose factors are symbols, floor divisions,
// minima and maxima, so equal forms mean equal values. Unequal forms may still be equal in value.
class Dim {
 public:
  struct Atom;
  struct Term {
    int64_t coefficient;
    std::vector<std::shared_ptr<const Atom>> factors;  // Sorted, and never empty.
  };

  Dim(int64_t value = 0) : offset_(value) {}  // NOLINT(google-explicit-constructor)

  // A symbol is identified by its name alone. A range of one value gives that constant.
  static Dim Symbol(std::string name, Interval range = {0, kMaxDim});

  std::optional<int64_t> constant() const;
  // The atom if this is exactly one symbol, else null.
  const Atom* symbol() const;
  // Contains every value that this can take.
  Interval range() const;

  // The value is offset() plus the sum of terms().
  int64_t offset() const { return offset_; }
  const std::vector<Term>& terms() const { return terms_; }

  friend bool operator==(const Dim& a, const Dim& b);
  friend Dim operator+(const Dim& a, const Dim& b);
  friend Dim operator*(const Dim& a, const Dim& b);

 private:
  friend struct DimFactory;

  int64_t offset_;
  std::vector<Term> terms_;
};

struct Dim::Atom {
  enum Kind : uint8_t { kSymbol, kFloorDiv, kMin, kMax };
  Kind kind;
  Interval range;
  std::string name;  // Of a symbol.
  Dim lhs, rhs;      // Of the other kinds.
};

using Shape = std::vector<Dim>;

// An arbitrary total order of forms, for maps. It says nothing of values.
struct DimOrder {
  bool operator()(const Dim& a, const Dim& b) const;
};

Dim operator-(const Dim& a);
Dim operator-(const Dim& a, const Dim& b);
// Division by zero gives zero. A divisor that may be zero is cancelled only by ExactDiv.
Dim FloorDiv(const Dim& a, const Dim& b);
Dim CeilDiv(const Dim& a, const Dim& b);
Dim RoundUp(const Dim& a, int64_t multiple);
// The polynomial q with q * b == a, if there is one.
std::optional<Dim> ExactDiv(const Dim& a, const Dim& b);
Dim Min(const Dim& a, const Dim& b);
Dim Max(const Dim& a, const Dim& b);
Dim Product(std::span<const Dim> factors);

// Truth values are 0 and 1, spelt with Min and Max so that ranges decide them where they can.
Dim IsLess(const Dim& a, const Dim& b);
Dim IsEqual(const Dim& a, const Dim& b);
Dim Choose(const Dim& condition, const Dim& if_true, const Dim& if_false);

// False means "not proved".
bool ProvablyAtMost(const Dim& a, const Dim& b);
bool ProvablyDifferent(const Dim& a, const Dim& b);

// Replaces each symbol for which `replacement` gives a value, and simplifies.
using Substitution = std::function<std::optional<Dim>(const Dim::Atom& symbol)>;
Dim Substitute(const Dim& dim, const Substitution& replacement);

// Appends the symbols of `dim` that `symbols` does not hold yet.
void CollectSymbols(const Dim& dim, std::vector<Dim>& symbols);

// As in "2*n+1" and "[2,n]". A name that is not an identifier is quoted.
std::string ToString(const Dim& dim);
std::string ToString(const Shape& shape);

// Computes `dim` in another domain, such as Halide's or LLVM's. The algebra has the members
// Constant(int64_t), Symbol(const Dim::Atom&), Add, Mul, FloorDiv, Min and Max.
template <typename Algebra>
auto Interpret(const Dim& dim, Algebra& algebra) -> decltype(algebra.Constant(0)) {
  auto of_atom = [&](const Dim::Atom& atom) {
    if (atom.kind == Dim::Atom::kSymbol) return algebra.Symbol(atom);
    auto lhs = Interpret(atom.lhs, algebra);
    auto rhs = Interpret(atom.rhs, algebra);
    if (atom.kind == Dim::Atom::kFloorDiv) return algebra.FloorDiv(lhs, rhs);
    return atom.kind == Dim::Atom::kMin ? algebra.Min(lhs, rhs) : algebra.Max(lhs, rhs);
  };
  auto sum = algebra.Constant(dim.offset());
  for (const Dim::Term& term : dim.terms()) {
    auto product = algebra.Constant(term.coefficient);
    for (const auto& factor : term.factors) product = algebra.Mul(product, of_atom(*factor));
    sum = algebra.Add(sum, product);
  }
  return sum;
}

}  // namespace sylvite
