#include "ir/tensor.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "ir/elements.h"
#include "support/error.h"

namespace sylvite {
namespace {

// The layout of a storage type that is a number. An element is called by its bits, its code.
class NarrowFormat {
 public:
  explicit NarrowFormat(DType dtype) : dtype_(dtype), sign_(1 << (BitWidth(dtype) - 1)) {
    for (const Row& row : kRows) {
      if (row.dtype == dtype) row_ = row;
    }
  }

  // A long double holds any int64_t or double, so there is one rounding.
  template <typename From>
  int Encode(From value) const {
    if (IsFloat(dtype_)) return dtype_ == DType::kF8E8M0 ? EncodePower(value) : EncodeFloat(value);
    return CastElement<int32_t>(value) & (2 * sign_ - 1);
  }

  double Decode(int code) const {
    if (dtype_ == DType::kF8E8M0) return code == 0xff ? NAN : std::ldexp(1, code - 127);
    const int magnitude = code & (sign_ - 1);
    if (dtype_ == DType::kI4 || dtype_ == DType::kI2) return magnitude - (code & sign_);
    if (!IsFloat(dtype_)) return magnitude + (code & sign_);
    if (has_one_zero() && code == sign_) return NAN;
    const int steps = std::max((magnitude >> row_.fraction_bits) - 1, 0);
    double value = std::ldexp(magnitude - (steps << row_.fraction_bits),
                              steps + row_.min_exponent - row_.fraction_bits);
    if (row_.nan != 0 && magnitude >= row_.overflow) {
      value = magnitude == row_.overflow && row_.overflow != row_.nan ? INFINITY : NAN;
    }
    return code & sign_ ? -value : value;
  }

 private:
  struct Row {
    DType dtype;
    int fraction_bits, min_exponent;
    int overflow, nan;  // The codes that infinity and NaN become.
  };
  static constexpr Row kRows[] = {
      {DType::kF16, 10, -14, 0x7c00, 0x7e00}, {DType::kBF16, 7, -126, 0x7f80, 0x7fc0},
      {DType::kF8E4M3FN, 3, -6, 0x7f, 0x7f},  {DType::kF8E4M3FNUZ, 3, -7, 0x80, 0x80},
      {DType::kF8E5M2, 2, -14, 0x7c, 0x7e},   {DType::kF8E5M2FNUZ, 2, -15, 0x80, 0x80},
      {DType::kF6E2M3, 3, 0, 31, 0},          {DType::kF6E3M2, 2, -2, 31, 0},
      {DType::kF4E2M1, 1, 0, 7, 0},
  };

  bool has_one_zero() const { return row_.nan == sign_; }

  int EncodeFloat(long double value) const {
    int code = std::isnan(value) ? row_.nan : std::isinf(value) ? row_.overflow : 0;
    if (std::isfinite(value) && value != 0) {
      const int exponent = std::max(std::ilogb(value), row_.min_exponent);
      const int significand =
          std::lrint(std::ldexp(std::abs(value), row_.fraction_bits - exponent));
      code = std::min(((exponent - row_.min_exponent) << row_.fraction_bits) + significand,
                      row_.overflow);
    }
    return std::signbit(value) && (code != 0 || !has_one_zero()) ? sign_ | code : code;
  }

  // Ties go up, and what is out of range is NaN.
  static int EncodePower(long double value) {
    value = std::abs(value);
    if (!(value >= 0x1p-127 && value < 0x1.8p127)) return 0xff;
    const int exponent = std::ilogb(value);
    return 127 + exponent + (value >= std::ldexp(1.5, exponent) ? 1 : 0);
  }

  DType dtype_;
  int sign_;
  Row row_ = {};
};

int64_t CountOf(const std::vector<int64_t>& extents) {
  if (std::ranges::find(extents, 0) != extents.end()) return 0;
  int64_t count = 1;
  for (int64_t extent : extents) {
    Ensure(extent > 0 && count <= INT64_MAX / 8 / extent, "a tensor's extents are out of range");
    count *= extent;
  }
  return count;
}

template <typename From>
Tensor FromValues(DType dtype, std::vector<int64_t> extents, const std::vector<From>& values) {
  Tensor tensor(dtype, std::move(extents));
  Ensure(tensor.count() == std::ssize(values), "a tensor's values do not match its extents");
  if (dtype == DType::kBool) {
    std::ranges::transform(values, tensor.mutable_data<uint8_t>(), [](From x) { return x != 0; });
  } else if (dtype == DType::kString) {
    std::ranges::transform(values, tensor.mutable_data<int64_t>(), CastElement<int64_t, From>);
  } else if (IsStorageOnly(dtype)) {
    const NarrowFormat format(dtype);
    WithBitsType(dtype, [&]<typename T>(T) {
      T* to = tensor.mutable_data<T>();
      for (From x : values) *to++ = static_cast<T>(format.Encode(x));
    });
  } else {
    WithElementType(dtype, [&]<typename T>(T) {
      T* to = tensor.mutable_data<T>();
      for (From x : values) *to++ = CastElement<T>(x);
    });
  }
  return tensor;
}

}  // namespace

Tensor::Tensor(DType dtype, std::vector<int64_t> extents)
    : dtype_(dtype),
      extents_(std::move(extents)),
      storage_(std::make_shared<std::vector<std::byte>>(CountOf(extents_) * ByteSize(dtype))) {}

Tensor Tensor::FromInts(DType dtype, std::vector<int64_t> extents,
                        const std::vector<int64_t>& values) {
  return FromValues(dtype, std::move(extents), values);
}

Tensor Tensor::FromDoubles(DType dtype, std::vector<int64_t> extents,
                           const std::vector<double>& values) {
  return FromValues(dtype, std::move(extents), values);
}

int64_t Tensor::count() const { return std::ssize(*storage_) / ByteSize(dtype_); }

double Tensor::DoubleAt(int64_t index) const {
  Ensure(index >= 0 && index < count(), "an element's index is out of range");
  if (dtype_ == DType::kBool) return data<uint8_t>()[index] != 0;
  if (dtype_ == DType::kString) return static_cast<double>(IntAt(index));
  if (IsStorageOnly(dtype_)) {
    return NarrowFormat(dtype_).Decode(ByteSize(dtype_) == 2 ? data<uint16_t>()[index]
                                                             : data<uint8_t>()[index]);
  }
  return WithElementType(dtype_,
                         [&]<typename T>(T) { return static_cast<double>(data<T>()[index]); });
}

int64_t Tensor::IntAt(int64_t index) const {
  Ensure(index >= 0 && index < count(), "an element's index is out of range");
  Ensure(!IsFloat(dtype_), "a float was read as an integer");
  if (dtype_ == DType::kBool) return data<uint8_t>()[index] != 0;
  if (dtype_ == DType::kString) return data<int64_t>()[index];
  if (BitWidth(dtype_) < 8) return static_cast<int64_t>(DoubleAt(index));
  return WithElementType(dtype_,
                         [&]<typename T>(T) { return CastElement<int64_t>(data<T>()[index]); });
}

Tensor Tensor::Reshaped(std::vector<int64_t> extents) const {
  Ensure(CountOf(extents) == count(), "a reshape changes a tensor's size");
  Tensor result = *this;
  result.extents_ = std::move(extents);
  return result;
}

Tensor Tensor::Strided(std::vector<int64_t> extents, const std::vector<int64_t>& strides,
                       int64_t offset) const {
  Ensure(extents.size() == strides.size(), "a view needs one stride for each axis");
  Tensor result(dtype_, extents);
  if (result.count() == 0) return result;
  __int128 first = offset, last = offset;
  for (size_t i = 0; i < extents.size(); ++i) {
    (strides[i] < 0 ? first : last) += static_cast<__int128>(strides[i]) * (extents[i] - 1);
  }
  Ensure(first >= 0 && last < count(), "a view reaches outside its tensor");
  CopyElements(dtype_, extents, bytes().data() + offset * ByteSize(dtype_), strides,
               result.mutable_bytes().data(), RowMajorStrides(extents));
  return result;
}

bool Tensor::operator==(const Tensor& other) const {
  return dtype_ == other.dtype_ && extents_ == other.extents_ &&
         (storage_ == other.storage_ || storage_->empty() ||
          std::memcmp(storage_->data(), other.storage_->data(), storage_->size()) == 0);
}

bool SameBits(const Tensor& a, const Tensor& b) {
  if (a == b) return true;
  if (a.dtype() != b.dtype() || a.extents() != b.extents() || !IsFloat(a.dtype())) return false;
  return WithBitsType(a.dtype(), [&]<typename T>(T) {
    for (int64_t i = 0, count = a.count(); i < count; ++i) {
      if (a.data<T>()[i] == b.data<T>()[i]) continue;
      if (!std::isnan(a.DoubleAt(i)) || !std::isnan(b.DoubleAt(i))) return false;
    }
    return true;
  });
}

}  // namespace sylvite
