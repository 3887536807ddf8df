#include "ir/fold_dims.h"

#include <algorithm>
#include <cmath>

#include "ir/evaluate.h"

namespace sylvite {
namespace {

using Dims = std::vector<Dim>;

// A Dim is reasoned about as a true integer, while an element wraps. They agree where this holds.
bool Fits(const Dim& dim, DType dtype) {
  if (dim.constant() && dtype == DType::kI64) return true;
  int bits = dtype == DType::kBool ? 1 : 8 * ByteSize(dtype) - IsSignedInteger(dtype);
  int64_t top = bits >= 63 ? INT64_MAX - 1 : (int64_t{1} << bits) - 1;
  int64_t bottom = IsSignedInteger(dtype) ? -top - 1 : 0;
  return (dim.range().min >= bottom || ProvablyAtMost(bottom, dim)) && dim.range().max <= top;
}

// The sum of the coefficients' magnitudes.
double Weight(const Dim& dim) {
  double weight = std::abs(static_cast<double>(dim.offset()));
  for (const Dim::Term& term : dim.terms()) {
    weight += std::abs(static_cast<double>(term.coefficient));
  }
  return weight;
}

// Sums and products are right modulo 2^64, so a count of elements such as 768*b*s may stand in an
// i64 though its range has no bound. Whatever depends on order then asks whether it Fits.
std::optional<Dim> IfRepresentable(const Dim& dim, double weight, DType dtype) {
  bool holds = (weight < 0x1p62 && Fits(dim, dtype)) || (dtype == DType::kI64 && weight <= kMaxDim);
  return holds ? std::optional(dim) : std::nullopt;
}

std::optional<Dim> TruncatingDiv(const Dim& a, const Dim& b) {
  bool negative = !ProvablyAtMost(0, b);
  if (negative && !ProvablyAtMost(b, 0)) return std::nullopt;
  Dim divisor = negative ? -b : b;
  Dim quotient = FloorDiv(Max(a, 0), divisor) - FloorDiv(Max(-a, 0), divisor);
  return negative ? -quotient : quotient;
}

std::optional<Dim> MapConstants(Fn fn, DType dtype, const Dim& a, const Dim& b) {
  Tensor result = EvaluateOp(Map{fn}, {Tensor::FromInts(dtype, {}, {a.offset()}),
                                       Tensor::FromInts(dtype, {}, {b.offset()})});
  Dim element = result.IntAt(0);
  return Fits(element, result.dtype()) ? std::optional(element) : std::nullopt;
}

std::optional<Dim> MapPair(Fn fn, DType dtype, const Dim& a, const Dim& b) {
  if (a.constant() && b.constant()) return MapConstants(fn, dtype, a, b);
  double weight = Weight(a) + Weight(b);
  if (fn == Fn::kAdd) return IfRepresentable(a + b, weight, dtype);
  if (fn == Fn::kSub) return IfRepresentable(a - b, weight, dtype);
  if (fn == Fn::kMul) {
    const std::optional<Dim> product = ProductWithin(Shape{a, b});
    return product ? IfRepresentable(*product, Weight(a) * Weight(b), dtype) : std::nullopt;
  }

  if (!Fits(a, DType::kI64) || !Fits(b, DType::kI64)) return std::nullopt;
  bool is_bool = dtype == DType::kBool;
  if (fn == Fn::kMin || (fn == Fn::kAnd && is_bool)) return Min(a, b);
  if (fn == Fn::kMax || (fn == Fn::kOr && is_bool)) return Max(a, b);

  // A comparison that is left for run time subtracts.
  bool subtracts_safely = weight < 0x1p62 && Fits(a - b, DType::kI64);
  if (!subtracts_safely && !ProvablyDifferent(a, b)) return std::nullopt;
  if (fn == Fn::kEq) return IsEqual(a, b);
  if (fn == Fn::kLt) return IsLess(a, b);
  if (fn == Fn::kLe) return 1 - IsLess(b, a);
  if (fn == Fn::kXor && is_bool) return 1 - IsEqual(a, b);
  if (fn != Fn::kDiv || !subtracts_safely) return std::nullopt;
  std::optional<Dim> quotient = TruncatingDiv(a, b);
  return quotient && Fits(*quotient, dtype) ? quotient : std::nullopt;
}

std::optional<Dim> SelectElement(DType dtype, const Dim& condition, const Dim& a, const Dim& b) {
  if (condition.constant()) return condition != 0 ? a : b;
  if (a == b) return a;
  if (Weight(condition) * (Weight(a) + Weight(b)) >= 0x1p62) return std::nullopt;
  Dim chosen = Choose(condition, a, b);
  return IfRepresentable(chosen, Weight(chosen), dtype);
}

std::optional<Dim> CastElement(const Dim& element, DType to) {
  if (to != DType::kBool) return Fits(element, to) ? std::optional(element) : std::nullopt;
  std::optional<Dim> is_zero = MapPair(Fn::kEq, DType::kI64, element, 0);
  return is_zero ? std::optional(1 - *is_zero) : std::nullopt;
}

std::optional<Dims> FoldElementwise(const Op& op, DType dtype, const std::vector<Dims>& known) {
  Dims elements;
  for (size_t i = 0; i < known[0].size(); ++i) {
    std::optional<Dim> element;
    if (const auto* map = std::get_if<Map>(&op)) {
      element = map->fn == Fn::kSelect ? SelectElement(dtype, known[0][i], known[1][i], known[2][i])
                                       : MapPair(map->fn, dtype, known[0][i], known[1][i]);
    } else {
      const auto* cast = std::get_if<Cast>(&op);
      DType to = cast != nullptr ? cast->to : std::get<Bitcast>(op).to;
      element = to == dtype ? known[0][i] : CastElement(known[0][i], to);
    }
    if (!element) return std::nullopt;
    elements.push_back(*element);
  }
  return elements;
}

std::optional<Dims> FoldReduce(const Reduce& op, const Type& type, const Dims& known) {
  int64_t length = type.shape[op.axis].offset();
  int64_t inner = Product(std::span(type.shape).subspan(op.axis + 1)).offset();
  if (length == 0) return std::nullopt;
  Dims elements;
  for (int64_t i = 0; i < std::ssize(known) / length; ++i) {
    int64_t first = i / inner * length * inner + i % inner;
    std::optional<Dim> acc = known[first];
    for (int64_t j = 1; acc && j < length; ++j) {
      acc = MapPair(op.combine, type.dtype, *acc, known[first + j * inner]);
    }
    if (!acc) return std::nullopt;
    elements.push_back(*acc);
  }
  return elements;
}

// Numbers the elements, and has the evaluator move the numbers.
std::optional<Dims> FoldMove(const Op& op, const Values& inputs, const std::vector<Dims>& known) {
  Dims pool;
  std::vector<Tensor> numbers;
  for (size_t i = 0; i < inputs.size(); ++i) {
    std::optional<Ints> values = Ints();
    if (std::holds_alternative<Gather>(op) && i == 1) {
      values = StaticExtents(known[i]);
      if (!values || pool.empty()) return std::nullopt;
    } else {
      for (const Dim& element : known[i]) {
        values->push_back(std::ssize(pool));
        pool.push_back(element);
      }
    }
    numbers.push_back(Tensor::FromInts(DType::kI64, *StaticExtents(inputs[i]->shape()), *values));
  }
  Tensor moved = EvaluateOp(op, numbers);
  Dims elements;
  for (int64_t i = 0; i < moved.count(); ++i) elements.push_back(pool[moved.IntAt(i)]);
  return elements;
}

}  // namespace

std::optional<Dims> FoldDims(const Op& op, const Values& inputs, const std::vector<Dims>& known) {
  if (IsElementwise(op)) return FoldElementwise(op, inputs.back()->dtype(), known);
  if (const auto* reduce = std::get_if<Reduce>(&op)) {
    return FoldReduce(*reduce, inputs[0]->type, known[0]);
  }
  if (IsView(op) || std::holds_alternative<Concat>(op) || std::holds_alternative<Pad>(op) ||
      std::holds_alternative<Gather>(op)) {
    return FoldMove(op, inputs, known);
  }
  return std::nullopt;
}

}  // namespace sylvite
