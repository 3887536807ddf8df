#include <algorithm>
#include <cmath>
#include <functional>
#include <type_traits>

#include "ir/elements.h"
#include "ir/evaluator/primitives.h"
#include "ir/evaluator/scalar.h"

namespace sylvite {
namespace {

template <typename Out, typename Function, typename... In>
void Fill(Tensor& result, Function function, const In*... in) {
  Out* out = result.mutable_data<Out>();
  for (int64_t i = 0, count = result.count(); i < count; ++i) {
    out[i] = static_cast<Out>(function(in[i]...));
  }
}

template <typename T>
void MapIntegers(Fn fn, const T* a, const T* b, Tensor& result) {
  switch (fn) {
    case Fn::kAnd:
      return Fill<T>(result, std::bit_and<T>(), a, b);
    case Fn::kOr:
      return Fill<T>(result, std::bit_or<T>(), a, b);
    case Fn::kXor:
      return Fill<T>(result, std::bit_xor<T>(), a, b);
    case Fn::kMulHigh:
      return Fill<T>(result, [](T x, T y) { return static_cast<int64_t>(x) * y >> 32; }, a, b);
    case Fn::kShl:
      return Fill<T>(result, [](T x, T y) { return scalar::Shl(x, y); }, a, b);
    default:
      return Fill<T>(result, [](T x, T y) { return scalar::Shr(x, y); }, a, b);
  }
}

template <typename T>
void MapNumbers(Fn fn, const Tensors& in, Tensor& result) {
  const T* a = in.front().data<T>();
  const T* b = in.back().data<T>();
  switch (fn) {
    case Fn::kAdd:
      return Fill<T>(result, [](T x, T y) { return scalar::Add(x, y); }, a, b);
    case Fn::kSub:
      return Fill<T>(result, [](T x, T y) { return scalar::Sub(x, y); }, a, b);
    case Fn::kMul:
      return Fill<T>(result, [](T x, T y) { return scalar::Mul(x, y); }, a, b);
    case Fn::kDiv:
      return Fill<T>(result, [](T x, T y) { return scalar::Div(x, y); }, a, b);
    case Fn::kMin:
      return Fill<T>(result, [](T x, T y) { return scalar::Min(x, y); }, a, b);
    case Fn::kMax:
      return Fill<T>(result, [](T x, T y) { return scalar::Max(x, y); }, a, b);
    case Fn::kEq:
      return Fill<uint8_t>(result, std::equal_to<T>(), a, b);
    case Fn::kLt:
      return Fill<uint8_t>(result, std::less<T>(), a, b);
    case Fn::kLe:
      return Fill<uint8_t>(result, std::less_equal<T>(), a, b);
    default:
      break;
  }
  if constexpr (std::is_integral_v<T>) {
    MapIntegers(fn, a, b, result);
  } else if (fn == Fn::kSqrt) {
    Fill<T>(result, [](T x) { return std::sqrt(x); }, a);
  } else {
    Fill<T>(result, [](T x, T y, T z) { return std::fma(x, y, z); }, a, in[1].data<T>(), b);
  }
}

void CastHalves(const Tensor& from, Tensor& to) {
  if (from.dtype() == DType::kBF16) {
    Fill<uint32_t>(to, [](uint32_t bits) { return bits << 16; }, from.data<uint16_t>());
  } else if (from.dtype() == DType::kF16) {
    Fill<float>(to, std::identity(), from.data<_Float16>());
  } else {
    Fill<_Float16>(to, std::identity(), from.data<float>());
  }
}

}  // namespace

Tensor NormalizeBools(const Tensor& tensor) {
  if (tensor.dtype() != DType::kBool) return tensor;
  Tensor result(DType::kBool, tensor.extents());
  Fill<uint8_t>(result, [](uint8_t x) { return x != 0; }, tensor.data<uint8_t>());
  return result;
}

Tensors WidenF16(Tensors tensors) {
  for (Tensor& tensor : tensors) tensor = Compute(Cast{DType::kF32}, {tensor}, tensor.extents());
  return tensors;
}

Tensor RoundToF16(const Tensor& floats) {
  return Compute(Cast{DType::kF16}, {floats}, floats.extents());
}

Tensor Compute(const Map& op, const Tensors& in, const Ints& extents) {
  DType dtype = in.back().dtype();
  bool compares = op.fn == Fn::kEq || op.fn == Fn::kLt || op.fn == Fn::kLe;
  Tensor result(compares ? DType::kBool : dtype, extents);
  if (op.fn == Fn::kSelect) {
    WithBitsType(dtype, [&]<typename T>(T) {
      auto select = [](uint8_t condition, T a, T b) { return condition != 0 ? a : b; };
      Fill<T>(result, select, in[0].data<uint8_t>(), in[1].data<T>(), in[2].data<T>());
    });
    return result;
  }
  if (dtype == DType::kF16) {
    const Tensor wide = Compute(op, WidenF16(in), extents);
    return compares ? wide : RoundToF16(wide);
  }
  Tensors operands;
  for (const Tensor& operand : in) operands.push_back(NormalizeBools(operand));
  WithElementType(dtype, [&]<typename T>(T) { MapNumbers<T>(op.fn, operands, result); });
  return result;
}

Tensor Compute(const Cast& op, const Tensors& in, const Ints& extents) {
  Tensor operand = NormalizeBools(in[0]);
  Tensor result(op.to, extents);
  if (IsHalf(operand.dtype()) || IsHalf(op.to)) {
    CastHalves(operand, result);
    return result;
  }
  WithElementType(operand.dtype(), [&]<typename From>(From) {
    const From* from = operand.data<From>();
    if (op.to == DType::kBool) return Fill<uint8_t>(result, [](From x) { return x != 0; }, from);
    WithElementType(op.to, [&]<typename To>(To) {
      Fill<To>(result, [](From x) { return CastElement<To>(x); }, from);
    });
  });
  return result;
}

Tensor Compute(const Bitcast& op, const Tensors& in, const Ints& extents) {
  Tensor result(op.to, extents);
  std::copy_n(in[0].bytes().data(), in[0].bytes().size(), result.mutable_bytes().data());
  return result;
}

}  // namespace sylvite
