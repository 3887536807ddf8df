#pragma once

// Operators over Builder::Apply, so that the math functions read as formulas.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>

#include "ir/builder.h"

namespace sylvite {

class Formula {
 public:
  Formula(Builder& builder, const Value* value) : builder_(&builder), value_(value) {}

  Builder& builder() const { return *builder_; }
  const Value* value() const { return value_; }
  DType dtype() const { return value_->dtype(); }
  bool is_f64() const { return dtype() == DType::kF64; }

  // Of f32 or f64.
  int fraction_bits() const { return is_f64() ? 52 : 23; }
  int exponent_bias() const { return is_f64() ? 1023 : 127; }

  // A scalar of this formula's type. Integers keep every bit.
  Formula Number(double number) const { return {*builder_, builder_->Scalar(dtype(), number)}; }
  Formula Integer(int64_t number) const {
    return {*builder_, builder_->IntScalar(dtype(), number)};
  }

  Formula To(DType to) const { return {*builder_, builder_->Emit(Cast{to}, {value_})}; }
  Formula As(DType to) const { return {*builder_, builder_->Emit(Bitcast{to}, {value_})}; }
  // A float's bits, as a signed integer.
  Formula Bits() const {
    return As(is_f64() ? DType::kI64 : dtype() == DType::kF32 ? DType::kI32 : DType::kI16);
  }

 private:
  Builder* builder_;
  const Value* value_;
};

// A formula, or a number that takes the type of the formula beside it.
class Operand {
 public:
  // NOLINTBEGIN(google-explicit-constructor)
  Operand(Formula formula) : formula_(formula) {}
  Operand(double number) : number_(number) {}
  Operand(int integer) : integer_(integer) {}
  Operand(int64_t integer) : integer_(integer) {}
  // NOLINTEND(google-explicit-constructor)

  const std::optional<Formula>& formula() const { return formula_; }
  const Value* Beside(Formula other) const {
    return (formula_   ? *formula_
            : integer_ ? other.Integer(*integer_)
                       : other.Number(number_))
        .value();
  }

 private:
  std::optional<Formula> formula_;
  std::optional<int64_t> integer_;
  double number_ = 0;
};

// One operand at least is a formula; for kSelect, one of the last two.
Formula Apply(Fn fn, std::initializer_list<Operand> operands);

inline Formula operator+(Operand a, Operand b) { return Apply(Fn::kAdd, {a, b}); }
inline Formula operator-(Operand a, Operand b) { return Apply(Fn::kSub, {a, b}); }
inline Formula operator*(Operand a, Operand b) { return Apply(Fn::kMul, {a, b}); }
inline Formula operator/(Operand a, Operand b) { return Apply(Fn::kDiv, {a, b}); }
inline Formula operator&(Operand a, Operand b) { return Apply(Fn::kAnd, {a, b}); }
inline Formula operator|(Operand a, Operand b) { return Apply(Fn::kOr, {a, b}); }
inline Formula operator^(Operand a, Operand b) { return Apply(Fn::kXor, {a, b}); }
inline Formula operator<<(Operand a, Operand b) { return Apply(Fn::kShl, {a, b}); }
inline Formula operator>>(Operand a, Operand b) { return Apply(Fn::kShr, {a, b}); }
inline Formula operator<(Operand a, Operand b) { return Apply(Fn::kLt, {a, b}); }
inline Formula Equal(Operand a, Operand b) { return Apply(Fn::kEq, {a, b}); }
inline Formula Fma(Operand a, Operand b, Operand c) { return Apply(Fn::kFma, {a, b, c}); }
inline Formula Select(Formula condition, Operand a, Operand b) {
  return Apply(Fn::kSelect, {condition, a, b});
}

// With the constant second, each is one instruction on every target, and keeps NaN.
inline Formula AtMost(Formula x, double limit) { return Apply(Fn::kMin, {x, limit}); }
inline Formula AtLeast(Formula x, double limit) { return Apply(Fn::kMax, {x, limit}); }

// These work on the sign bit of a float. That of `magnitude` must be clear.
Formula operator-(Formula x);
Formula Magnitude(Formula x);
Formula WithSignOf(Formula magnitude, Formula x);

// By Horner's rule, with the coefficients for the type of `x`.
Formula Polynomial(Formula x, std::span<const double> f32, std::span<const double> f64);

// Gives `compute` an f32 or an f64, and its result the type of `x`.
const Value* InArithmeticType(Builder& b, const Value* x, Formula (*compute)(Formula));

}  // namespace sylvite
