#include "frontend/ops/merge.h"

#include <algorithm>
#include <charconv>

#include "frontend/faults.h"
#include "ir/fold.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The builder numbers its symbols in order. Those of the inputs come before them all.
int64_t SerialNumber(const Dim& symbol) {
  const std::string& name = symbol.symbol()->name;
  int64_t number = -1;
  if (name.starts_with('?')) std::from_chars(name.data() + 1, name.data() + name.size(), number);
  return number;
}

}  // namespace

Moment::Moment(Builder& b) : first_later_(SerialNumber(b.FreshSymbol({0, 1}))) {}

bool Moment::Knows(const Dim& dim) const {
  std::vector<Dim> symbols;
  CollectSymbols(dim, symbols);
  return std::ranges::all_of(symbols,
                             [&](const Dim& each) { return SerialNumber(each) < first_later_; });
}

Dim FreshExtent(Builder& b, Interval range) {
  // A range of one value would give a constant.
  const int64_t least = std::clamp<int64_t>(range.min, 0, kMaxDim - 1);
  return b.FreshSymbol({least, std::clamp(range.max, least + 1, kMaxDim)});
}

const Value* Zeros(Builder& b, const Type& type) {
  return b.BroadcastTo(b.Literal(Tensor(type.dtype, {})), type.shape);
}

bool IsKnownTrue(const Value* condition) {
  const std::optional<Tensor> known = KnownSplat(condition);
  return known && known->IntAt(0) != 0;
}

OnnxValue AsOptional(Builder& b, OnnxValue value) {
  if (!value.kind.is_optional) value.parts.insert(value.parts.begin(), b.Scalar(DType::kBool, 1));
  value.kind.is_optional = true;
  return value;
}

bool AdoptRank(Builder& b, OnnxValue& value, const OnnxValue& other) {
  if (!value.kind.is_optional || other.is_late() || HaveOneRank(value, other)) return false;
  if (!KnownSplat(value.parts[0]) || IsKnownTrue(value.parts[0])) return false;
  value.parts[1] = Zeros(b, {value.dtype(), Shape(other.parts[1]->rank(), 0)});
  return true;
}

void RequireOneType(const OnnxValue& a, const OnnxValue& b, const std::string& what) {
  if (a.kind == b.kind && a.dtype() == b.dtype()) return;
  throw UserError("{} is {} of {}, but also {} of {}", what, ToString(a.kind), ToString(a.dtype()),
                  ToString(b.kind), ToString(b.dtype()));
}

bool HaveOneRank(const OnnxValue& a, const OnnxValue& b) {
  return std::ranges::equal(a.parts, b.parts, {}, &Value::rank, &Value::rank);
}

bool NeedLateRank(const OnnxValue& a, const OnnxValue& b, const std::string& what) {
  if (!a.is_late() && !b.is_late() && HaveOneRank(a, b)) return false;
  if (a.kind != ValueKind())
    throw Unsupported("{} is an optional whose rank changes, which is not supported", what);
  return true;
}

}  // namespace sylvite
