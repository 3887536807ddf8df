#include "ir/math/formula.h"

#include "ir/math.h"
#include "support/error.h"

namespace sylvite {
namespace {

int64_t SignBit(Formula x) { return INT64_MIN >> (64 - 8 * ByteSize(x.dtype())); }

}  // namespace

Formula Apply(Fn fn, std::initializer_list<Operand> operands) {
  std::optional<Formula> last;
  for (const Operand& operand : operands) {
    if (operand.formula()) last = operand.formula();
  }
  Ensure(last.has_value(), "a formula has only numbers");
  Values values;
  for (const Operand& operand : operands) values.push_back(operand.Beside(*last));
  return {last->builder(), last->builder().Apply(fn, values)};
}

Formula operator-(Formula x) { return (x.Bits() ^ SignBit(x)).As(x.dtype()); }

Formula Magnitude(Formula x) { return (x.Bits() & ~SignBit(x)).As(x.dtype()); }

Formula WithSignOf(Formula magnitude, Formula x) {
  return (magnitude.Bits() | (x.Bits() & SignBit(x))).As(x.dtype());
}

Formula Polynomial(Formula x, std::span<const double> f32, std::span<const double> f64) {
  std::span<const double> coefficients = x.is_f64() ? f64 : f32;
  Formula sum = x.Number(coefficients.back());
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = Fma(sum, x, coefficients[i]);
  return sum;
}

const Value* InArithmeticType(Builder& b, const Value* x, Formula (*compute)(Formula)) {
  Ensure(IsFloat(x->dtype()), "a math function takes floats");
  const Value* wide = IsStorageOnly(x->dtype()) ? Convert(b, x, DType::kF32) : x;
  return Convert(b, compute({b, wide}).value(), x->dtype());
}

}  // namespace sylvite
