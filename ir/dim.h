#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "support/error.h"

namespace sylvite {

// The largest extent of an axis, and the most elements that a tensor in memory can have.
inline constexpr int64_t kMaxDim = INT32_MAX;

// A product of sums grows exponentially as it is multiplied out, so its length() has a limit.
inline constexpr int64_t kLongestProduct = 16384;
// A tensor's size stays within this, which leaves room for the products that passes make.
inline constexpr int64_t kLongestSize = kLongestProduct / 4;

class LongFormula : public UserError {
 public:
  LongFormula()
      : UserError(
            "multiplied out, the formula of a size names dynamic dimensions more than {} "
            "times, which is the limit",
            kLongestProduct) {}
};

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
  // How often its text names a symbol. Atoms are shared, so that may be far more than it stores.
  int64_t length() const;

  // The value is offset() plus the sum of terms().
  int64_t offset() const { return offset_; }
  const std::vector<Term>& terms() const { return terms_; }

  friend bool operator==(const Dim& a, const Dim& b);
  friend Dim operator+(const Dim& a, const Dim& b);
  // Throws LongFormula past kLongestProduct, unless one of the two is a constant.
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
  int64_t length = 1;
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
// The polynomial q with q * b == a, if there is one with not many more terms than `a`.
std::optional<Dim> ExactDiv(const Dim& a, const Dim& b);
Dim Min(const Dim& a, const Dim& b);
Dim Max(const Dim& a, const Dim& b);
Dim Product(std::span<const Dim> factors);
// Nothing if a factor, or a step of multiplying them out, is longer than `length`.
std::optional<Dim> ProductWithin(std::span<const Dim> factors, int64_t length = kLongestProduct);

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

}  // namespace sylvite
