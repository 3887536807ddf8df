#pragma once

// What the sources behind dim.h share.

#include <compare>
#include <memory>
#include <optional>
#include <vector>

#include "ir/dim.h"

namespace sylvite {

using Factor = std::shared_ptr<const Dim::Atom>;

struct DimFactory {
  // The terms may come in any order and repeat, but the factors of each must be sorted.
  static Dim Sum(int64_t offset, std::vector<Dim::Term> terms);
  // A range of one value gives that constant.
  static Dim FromAtom(Dim::Atom atom);
};

std::strong_ordering Compare(const Dim::Atom& a, const Dim::Atom& b);

// The atom if `dim` is exactly one, else null.
const Dim::Atom* LoneAtom(const Dim& dim);

// a * scale_a + b * scale_b, unless a coefficient would wrap.
std::optional<Dim> CheckedSum(const Dim& a, int64_t scale_a, const Dim& b, int64_t scale_b);

}  // namespace sylvite
