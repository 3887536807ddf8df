#include "schedule/halide/scalar.h"

#include <cmath>
#include <cstring>

#include "support/error.h"
#include "targets/llvm/kernel_bitcode.h"

namespace sylvite {
namespace {

using Halide::cast;
using Halide::Expr;
using Halide::reinterpret;
using Halide::select;
using Halide::Internal::make_const;
using Halide::Internal::make_zero;

// Halide takes signed overflow to be impossible, and unsigned overflow to wrap.
Expr Unsigned(const Expr& x) { return reinterpret(Halide::UInt(x.type().bits()), x); }

template <typename Operator>
Expr Arithmetic(const Expr& a, const Expr& b, Operator apply) {
  if (a.type().is_float()) return apply(a, b);
  return reinterpret(a.type(), apply(Unsigned(a), Unsigned(b)));
}

Expr IsNaN(const Expr& x) { return x != x; }

// For some CPUs Halide turns a <= b into !(a > b), which NaN tells apart. LLVM mends this form.
Expr AtMost(const Expr& a, const Expr& b) { return a < b || a == b; }

Expr MinOrMax(bool is_max, const Expr& a, const Expr& b) {
  if (a.type().is_bool()) return is_max ? a || b : a && b;
  if (!a.type().is_float()) return is_max ? Halide::max(a, b) : Halide::min(a, b);
  // This inner form can be one instruction, and LLVM drops the outer one for a constant `b`.
  return select(IsNaN(b), b, select(is_max ? b > a : b < a, b, a));
}

Expr Divide(const Expr& a, const Expr& b) {
  if (a.type().is_float() || a.type().is_uint()) return a / b;  // Halide gives x / 0 == 0.
  // Signed division in Halide rounds down, so divide the magnitudes.
  // Its abs is undefined for the most negative value.
  auto magnitude = [](const Expr& x) { return select(x < 0, 0 - Unsigned(x), Unsigned(x)); };
  const Expr quotient = magnitude(a) / magnitude(b);
  return reinterpret(a.type(), select((a < 0) != (b < 0), 0 - quotient, quotient));
}

Expr Shift(bool left, const Expr& a, const Expr& b) {
  const int bits = a.type().bits();
  const Expr count = Halide::min(Unsigned(b), bits - 1);
  if (!left && a.type().is_int()) return a >> count;
  const Expr shifted = left ? Unsigned(a) << count : a >> count;
  return reinterpret(a.type(), select(Unsigned(b) < bits, shifted, make_zero(shifted.type())));
}

Expr Fma(const std::vector<Expr>& operands) {
  const Halide::Type type = operands[0].type();
  return Halide::Internal::Call::make(type, std::string(type.bits() == 32 ? kFmaF32 : kFmaF64),
                                      operands, Halide::Internal::Call::PureExtern);
}

Expr Convert(const Expr& x, DType dtype) {
  if (dtype == DType::kBool) return x != make_zero(x.type());
  const Halide::Type to = StorageType(dtype);
  if (to.is_float()) return cast(to, x);
  if (!x.type().is_float()) return reinterpret(to, cast(Halide::UInt(to.bits()), x));
  const double above = std::ldexp(1.0, to.bits() - (to.is_int() ? 1 : 0));
  return select(AtMost(make_const(x.type(), above), x), to.max(),
                x < make_const(x.type(), to.is_int() ? -above : 0.0), to.min(), IsNaN(x),
                make_zero(to), cast(to, x));
}

}  // namespace

Halide::Type StorageType(DType dtype) {
  const int bits = 8 * ByteSize(dtype);
  if (IsFloat(dtype) && !IsStorageOnly(dtype)) return Halide::Float(bits);
  return IsSignedInteger(dtype) ? Halide::Int(bits) : Halide::UInt(bits);
}

Expr ToStorage(const Expr& value) { return value.type().is_bool() ? cast<uint8_t>(value) : value; }

Expr FromStorage(const Expr& stored, DType dtype) {
  return dtype == DType::kBool ? stored != 0 : stored;
}

Expr ScalarExpr(const Tensor& tensor) {
  const Halide::Type type = StorageType(tensor.dtype());
  if (tensor.dtype() == DType::kBool) return make_const(Halide::Bool(), tensor.IntAt(0) != 0);
  if (IsSignedInteger(tensor.dtype())) return make_const(type, tensor.IntAt(0));
  uint64_t bits = 0;
  std::memcpy(&bits, tensor.bytes().data(), tensor.bytes().size());
  // Halide's own float constants do not keep NaN and -0.0 apart from other values, and it refuses
  // to divide by its own zero.
  if (type.is_float() && std::isnormal(tensor.DoubleAt(0))) {
    return make_const(type, tensor.DoubleAt(0));
  }
  return reinterpret(type, make_const(Halide::UInt(type.bits()), bits));
}

Expr ApplyFn(Fn fn, const std::vector<Expr>& operands) {
  const Expr& a = operands.front();
  const Expr& b = operands[operands.size() > 1 ? 1 : 0];
  const bool logical = a.type().is_bool();
  switch (fn) {
    case Fn::kAdd:
      return Arithmetic(a, b, std::plus<>());
    case Fn::kSub:
      return Arithmetic(a, b, std::minus<>());
    case Fn::kMul:
      return Arithmetic(a, b, std::multiplies<>());
    case Fn::kDiv:
      return Divide(a, b);
    case Fn::kMin:
      return MinOrMax(/*is_max=*/false, a, b);
    case Fn::kMax:
      return MinOrMax(/*is_max=*/true, a, b);
    case Fn::kAnd:
      return logical ? a && b : a & b;
    case Fn::kOr:
      return logical ? a || b : a | b;
    case Fn::kXor:
      return logical ? a != b : a ^ b;
    case Fn::kShl:
      return Shift(/*left=*/true, a, b);
    case Fn::kShr:
      return Shift(/*left=*/false, a, b);
    case Fn::kEq:
      return a == b;
    case Fn::kLt:
      return logical ? !a && b : a < b;
    case Fn::kLe:
      return logical ? !a || b : AtMost(a, b);
    case Fn::kSqrt:
      return Halide::sqrt(a);
    case Fn::kFma:
      return Fma(operands);
    case Fn::kMulHigh:
      return cast<int32_t>(cast<int64_t>(a) * cast<int64_t>(b) >> 32);
    case Fn::kSelect:
      return select(a, b, operands[2]);
  }
  throw InternalError("unknown scalar function");
}

Expr ApplyCast(const Op& op, const Expr& x) {
  if (const auto* conversion = std::get_if<Cast>(&op)) return Convert(x, conversion->to);
  return reinterpret(StorageType(std::get<Bitcast>(op).to), x);
}

}  // namespace sylvite
