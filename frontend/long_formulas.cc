#include "frontend/long_formulas.h"

#include <algorithm>

namespace sylvite {
namespace {

// Once some sizes are left to run time, long formulas for the others only slow the compiler.
constexpr int64_t kLongestOnceShortened = 16;

bool HasLongerElement(const Value* value, int64_t length) {
  const auto* known = value->From<FromDims>();
  return known != nullptr && std::ranges::any_of(known->elements, [&](const Dim& element) {
           return element.length() > length;
         });
}

}  // namespace

void RequireShortFormulas(const Value* value) {
  if (!ProductWithin(value->shape(), kLongestSize) || HasLongerElement(value, kLongestSize)) {
    throw LongFormula();
  }
}

const Value* ShortenFormulas(Builder& b, const Value* value) {
  if (HasLongerElement(value, kLongestOnceShortened)) {
    FromDims known = *value->From<FromDims>();
    for (Dim& element : known.elements) {
      if (element.length() > kLongestOnceShortened) element = b.AsSymbol(element, element.range());
    }
    return b.Emit(known, {});
  }
  if (ProductWithin(value->shape(), kLongestOnceShortened)) return value;
  Shape shape = value->shape();
  for (Dim& extent : shape) extent = b.AsSymbol(extent, {0, kMaxDim});
  return b.Emit(Reshape{shape}, {value});
}

}  // namespace sylvite
